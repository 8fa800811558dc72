#!/usr/bin/env bash
# The systemd unit, and the manual's restore on folders that are laid out as DynamicUser= has them.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# systemd ignores this setting in any other section.
sed -n '/^\[Unit\]/,/^\[Service\]/p' "$root/packaging/psgate.service" | grep -qx 'StartLimitIntervalSec=0' ||
  fail 'systemd would give up on the service'

mkdir -p var/lib/private/psgate backup
ln -s private/psgate var/lib/psgate
ln -s var/lib/psgate data
echo 'DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN); DEFINE QLOCAL(Q) DEFPSIST(YES)' >setup.mqsc
echo saved >message
serve --mqsc setup.mqsc
expect 0 'put 1 message' put Q --raw message
expect 0 ' 1 on Q' backup --data var/lib/psgate backup/monday
expect 0 'took 1 message' get Q --output taken
stop

# The manual's own commands, under this folder.
sed -n '/^## Restoring/,/^## /s/^sudo //p' "$root/docs/store.md" | grep -v '^systemctl' |
  sed "s| /| $work/|g; s|^psgate|$psgate|" >restore
[[ -s restore ]] || fail 'the manual has no commands for restoring'
bash -e restore >output
[[ $(readlink var/lib/psgate) == private/psgate ]] || fail "systemd's link is gone"
serve
expect 0 'took 1 message' get Q --output restored
stop

# The link leads to the right place even while nothing is there.
rm -r var/lib/private/psgate
expect 0 ' 1 on Q' backup --data backup/monday var/lib/psgate/
[[ -L var/lib/psgate && -f var/lib/private/psgate/store.sqlite ]] || fail "$(ls -lR var)"

# systemd leaves the files alone if the folder is the service's already.
rm var/lib/private/psgate/*
if chown 61184:61184 var/lib/private/psgate 2>/dev/null; then
  expect 0 ' 1 on Q' backup --data backup/monday var/lib/psgate
  [[ -z $(find var/lib/private/psgate ! -uid 61184) ]] || fail "$(ls -ln var/lib/private/psgate)"
fi
