#!/usr/bin/env bash
# A real file system that fills up. It is skipped where a process may not mount one of its own.
set -euo pipefail
if [[ ${2-} != inside ]]; then
  unshare --map-root-user --mount mount -t tmpfs none "$(dirname "$0")" || exit 77
  exec unshare --map-root-user --mount "$0" "$1" inside
fi
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
mkdir data
mount -t tmpfs -o size=112m none data
trap 'jobs -p | xargs -r kill; wait; umount data; rm -rf "$work"' EXIT

echo 'DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN); DEFINE QLOCAL(Q) DEFPSIST(YES)' >setup.mqsc
head -c 3M /dev/zero >message
serve --mqsc setup.mqsc

depth=0
while "$psgate" put Q --raw message 2>output; do ((++depth < 40)); done
grep -q 'MQRC_Q_SPACE_NOT_AVAILABLE (2056)' output || fail "$(cat output)"
((depth > 5)) || fail "only $depth were taken"
await log 'the store is full'

# Another program takes the rest, and the gateway still restarts and serves gets.
if cat /dev/zero >data/other 2>/dev/null; then fail 'the disk did not fill'; fi
expect 0 'took 1 message' get Q --count 1 --output-format raw --output first
kill -KILL "$server"
wait "$server" || true
serve
for ((left = depth - 1; left > 0; --left)); do "$psgate" get Q --count 1 --output-format raw 2>/dev/null | cmp message -; done

# Nothing is freed but by the gateway itself.
for _ in {1..600}; do
  "$psgate" put Q --raw message 2>output && exit
  sleep 0.05
done
fail "$(cat output)"
