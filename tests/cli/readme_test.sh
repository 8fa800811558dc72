#!/usr/bin/env bash
# Runs the README's commands as they stand, and compares the output that it shows.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"
export XDG_STATE_HOME=$work/state

blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$root/README.md"; }

# Stand-ins that skip the build, and serve in the background on a free port.
build/psgate() { "$psgate" "$@"; }
scripts/test() { :; }
scripts/run() {
  if [[ ${1:-serve} != serve ]]; then
    "$psgate" "$@"
    return
  fi
  [[ ! -v server ]] || stop
  rm -rf data
  serve --http 127.0.0.1:0 "${@:2}"
  MQSERVER=SYSTEM.DEF.SVRCONN/${MQSERVER#*/}
}

eval "$(blocks sh)" >shown
grep -qx 'りんご 120円' shown || fail "the subscriber got nothing: $(cat shown)"
grep -q 'queue manager PRICES is listening' log || fail "$(cat log)"
blocks text >promised
tail -n "$(wc -l <promised)" shown | diff promised -
stop
