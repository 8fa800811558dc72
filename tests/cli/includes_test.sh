#!/usr/bin/env bash
# The product includes only what its links allow, and the check would notice if it did not.
#
#   includes_test.sh LAYERS
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
layers=$(realpath "$1")
cd "$root"
scripts/check-includes "$layers"

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
mkdir -p "$copy"/{broker,ccsid,cli,codec,gateway/channel}
cd "$copy"
refuses() {
  echo "#include $2" >"$1"
  if "$root/scripts/check-includes" "$layers" >found || ! grep -q "^$1:1: .* belongs to $3," found; then
    echo "$1 was allowed to include $2" >&2
    exit 1
  fi
  rm "$1"
}
refuses gateway/channel/planted.cpp '"gateway/mqi/application.hpp"' psgate_mqi
refuses gateway/channel/planted.cpp '"../mqi/application.hpp"' 'no target'
refuses broker/planted.hpp '<codec/md.hpp>' psgate_codec
