#!/usr/bin/env bash
# The store of each released format, verify, backup and restoring.
set -euo pipefail
stores=$(realpath "$(dirname "$0")/../../testdata/stores")
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

for released in "$stores"/*/; do
  rm -rf data
  mkdir data
  cp "$released/store.sqlite" data
  "$psgate" verify --data data | diff "$released/verify.txt" -
  serve
  if [[ -e $released/displays.mqsc ]]; then # A later release may show more, but no less.
    "$psgate" mqsc <"$released/displays.mqsc" >output
    while read -r value; do grep -qF "$value" output || fail "no $value in: $(cat output)"; done <"$released/displays.txt"
  fi
  for dump in "$released"/*.dump; do
    "$psgate" browse "$(basename "$dump" .dump)" | grep '^[AXS] ' | diff "$dump" -
  done
  expect 0 '^Pear €0.95$' sub 'Prices/#' --count 1 --timeout 30 --qmgr STORED
  # The zeros that were stored for a subscription with no DESTCORL do not ask for the publisher's CorrelId.
  expect 0 'DESTCORL(' mqsc <<<'DISPLAY SUB(*) DESTCORL'
  if grep 'DESTCORL(0*)' output; then fail 'a stored subscription has changed'; fi
  "$psgate" pub Prices/Plum fresh
  for queue in BY.COMMAND BY.ADMIN; do
    "$psgate" get "$queue" | "$psgate" inspect --json | grep -c 'Prices/Plum.*fresh' >/dev/null || fail "$queue missed it"
  done
  stop
done

# NPMCLASS(HIGH) keeps non-persistent messages over a clean restart, in their order, and only once.
rm -rf data
echo 'DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN); DEFINE QLOCAL(KEEPS) NPMCLASS(HIGH); DEFINE QLOCAL(DROPS)' >setup.mqsc
for number in {1..300}; do printf 'A PER %d\nS "%01000d"\n\n' $((number % 3 == 0)) "$number"; done >mixed
serve --mqsc setup.mqsc --body-memory 64KiB
for queue in KEEPS DROPS; do "$psgate" put "$queue" mixed; done
"$psgate" browse KEEPS | grep '^[AXS] ' >before
for _ in 1 2; do
  stop
  serve
  "$psgate" browse KEEPS | grep '^[AXS] ' | diff before -
done
expect 0 'took 100 message' get DROPS --output dropped
expect 0 'took 300 message' get KEEPS --output kept
stop
expect 0 ' 0 message' verify --data data

# Commands that are still being read at the stop are neither lost nor run twice.
rm -rf data
cat >setup.mqsc <<'END'
DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN)
DEFINE QLOCAL(Z) NPMCLASS(HIGH) MAXDEPTH(99999)
DEFINE SUB(S) TOPICSTR('t') DEST(Z)
ALTER QLOCAL(SYSTEM.BROKER.DEFAULT.STREAM) NPMCLASS(HIGH) GET(DISABLED)
END
for _ in {1..5000}; do
  printf '%s\n' 'A PER 0' 'A ENC 273' 'A CCS 819' 'A FMT MQHRF' 'X 5246482000000001000000400000011100000333' \
    'X 202020202020202000000000' 'S "MQPSCommand Publish MQPSTopic t "' ''
done >commands
serve --mqsc setup.mqsc
"$psgate" put SYSTEM.BROKER.DEFAULT.STREAM commands
expect 0 'changed' mqsc <<<'ALTER QLOCAL(SYSTEM.BROKER.DEFAULT.STREAM) GET(ENABLED)'
stop
"$psgate" verify --data data >output
[[ $(awk '$2 == "on" { sum += $1 } END { print sum }' output) == 5000 ]] || fail "$(cat output)"

# A backup of a gateway that is taking puts holds all that was acknowledged, and whole units of work only.
rm -rf data
echo 'DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN); DEFINE QLOCAL(Q) MAXDEPTH(999999)' >setup.mqsc
serve --mqsc setup.mqsc
for number in {1..10}; do printf 'A PER 1\nA FMT MQSTR\nS "message %d"\n\n' "$number"; done >ten
expect 0 'put 10 message' put Q ten
(for _ in {1..2000}; do [[ -e enough ]] || "$psgate" put Q ten; done) 2>puts &
putter=$!
await puts 'put 10' "$putter"
expect 0 '^ *[1-9][0-9]*0 on Q$' backup --data data saved
saved=$(sed -n 's/^ *\([0-9]*\) on Q$/\1/p' output)
((saved >= 20)) || fail "the backup has $saved messages"
touch enough
wait "$putter"
expect 1 'saved is not empty' backup --data data saved
stop

flip 'message 7'
expect 1 'is damaged: its checksum is wrong' verify --data data
dd if=/dev/zero of=data/store.sqlite bs=4096 seek=4 count=1 conv=notrunc status=none
expect 1 'data is damaged; restore a backup' verify --data data
expect 1 'No such file' verify --data nowhere

mv data damaged
expect 0 'data is sound' backup --data saved data
serve
expect 0 "took $saved message" get Q --output restored
