#!/usr/bin/env bash
# Messages and scripts of the kinds that MQ's users have reported, from the file to the subscriber.
set -euo pipefail
cases=$(realpath "$(dirname "$0")/../../testdata/cases")
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

echo 'DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN)' >channel.mqsc
serve --mqsc channel.mqsc --mqsc "$cases/north.mqsc" --config "$cases/toml.toml"
await log 'manager DOCKS '

# The last has a bare & where the first has a $, so one of its elements cannot be read at all.
sed 's/3C7573723E3C7370616E5F24/3C7573723E3C7370616E5F26/' "$cases/dollar.txt" >unreadable.txt
for message in "$cases/dollar.txt" "$cases/surrogate.txt" unreadable.txt; do
  if grep -q 'selectors cannot see' log; then fail "a sound folder was faulted: $(cat log)"; fi
  expect 0 'put 1 message' put SYSTEM.BROKER.DEFAULT.STREAM "$message"
  expect 0 'took 1 message' get OUT --count 1 --wait 30 --output "$(basename "$message").got"
done
await log "selectors cannot see all of folder .usr."

expect 0 'processed' mqsc <<<'DELETE SUB(NORTH); DELETE QLOCAL(OUT)'
expect 0 'processed' mqsc "$cases/destcorl.mqsc"
expect 0 'put 1 message' put IN "$cases/destcorl-message.txt"
expect 0 '^A COI 5245512D37370*$' get OUT
stop

expect 0 'Total 12,50 €' convert --to-ccsid 1208 --output-format raw "$cases/euro.txt"
expect 0 '订单已发货' inspect "$cases/ccsid936.txt"
for script in base-topic stop-channel seqnum; do expect 0 'No commands have a syntax error' mqsc --check "$cases/$script.mqsc"; done
expect 2 'config-message.toml:2.*log_format' serve --data data --config "$cases/config-message.toml"
