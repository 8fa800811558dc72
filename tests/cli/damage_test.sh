#!/usr/bin/env bash
# Damaged stores: what a gateway does with one, what verify says, and what repair saves.
set -euo pipefail
poisoned=$(realpath "$(dirname "$0")/../../testdata/poisoned/store.sqlite")
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

echo 'DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN); DEFINE QLOCAL(Q)' >setup.mqsc
padding=$(printf '%0200d' 0)
for number in {1..500}; do printf 'A PER 1\nA FMT MQSTR\nS "message %d, %s"\n\n' "$number" "$padding"; done >many
serve --mqsc setup.mqsc
"$psgate" put Q many
"$psgate" pub Prices/Pear 'dear pear' --persistent --retain
"$psgate" pub Prices/Plum 'cheap plum' --persistent --retain
stop
cp -r data sound

flip 'message 7,'
flip 'message 300,'
flip 'dear pear'
expect 1 'save the rest with' verify --data data
[[ $(grep -c 'checksum is wrong.*on queue Q' output) == 2 ]] || fail "$(cat output)"
grep -q "retained on 'Prices/Pear'" output || fail "$(cat output)"
expect 1 'data is damaged, and so is saved' backup --data data saved
expect 1 'checksum is wrong; .*psgate repair' copy-store data copied

serve
await log "retained publication on 'Prices/Pear'.*set aside"
expect 0 '^cheap plum$' sub 'Prices/#' --count 1 --timeout 30
expect 0 'took 498 message' get Q --output rest
echo 'DISPLAY QMSTATUS ALL' | expect 0 'DAMAGED(3)' mqsc
expect 1 'is in use' repair --data data repaired
stop
expect 0 'repaired is sound' repair --data data repaired
grep -qs 'essage 300,' repaired/salvage/message-*.data || fail "$(cat output)"
expect 1 'repaired holds a store already' repair --data data repaired

# A lost page costs only the messages on it.
rm -rf data repaired
cp -r sound data
page=$(($(grep -abo 'message 250,' data/store.sqlite | sed -n '$s/:.*//p') / 4096))
dd if=/dev/zero of=data/store.sqlite bs=4096 seek="$page" count=1 conv=notrunc status=none
expect 1 'has lost message.*on queue Q' verify --data data
expect 0 '^ *4[89][0-9] on Q$' repair --data data repaired
grep -q '2 retained' output || fail "$(cat output)"

# With the root of the definitions goes every queue, and whatever guarded the gateway.
rm -rf data repaired
cp -r sound data
dd if=/dev/zero of=data/store.sqlite bs=4096 seek=2 count=1 conv=notrunc status=none
expect 1 'malformed.*psgate repair' serve --data data --listen 127.0.0.1:0
expect 0 '500 on SYSTEM.SALVAGE.QUEUE' repair --data data repaired
grep -q 'may include users' output || fail "$(cat output)"

# Release 0.1.0 wrote this one and could not open it: a link had taken a message with Priority -5 inside its MQXQH.
rm -rf data repaired
mkdir data
cp "$poisoned" data
expect 1 'Priority' verify --data data
serve
await log 'set aside'
expect 0 'took 1 message' get Q --output sound-one
stop
expect 0 'back in its place' repair --data data repaired
