#!/usr/bin/env bash
# Message channels from the command line: a saved script loads and runs, tshark reads the segments, and a copy is held back.
set -euo pipefail
cases=$(realpath "$(dirname "$0")/../../testdata/cases")
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# start NAME [OPTIONS]: another gateway, whose address is then in $address.
start() {
  "$psgate" serve --qmgr "$1" --listen "$host:0" --data "$1" "${@:2}" 2>"$1.log" &
  await "$1.log" listening $!
  address=$(sed -n 's/.*listening on \([^ ]*\).*/\1/p' "$1.log")
}

start FAR
far=$address
expect 0 processed mqsc --connect "$far" <<<'DEFINE CHANNEL(QM1.FAR) CHLTYPE(RCVR) BATCHSZ(20); DEFINE QLOCAL(ORDERS)'
sed "s/far.example(1414)/$host(${far#*:})/" "$cases/channels.mqsc" >saved.mqsc
echo 'START CHANNEL(QM1.FAR)' >>saved.mqsc

expect 0 'No commands have a syntax error' mqsc --check saved.mqsc
expect 0 'tested only against psgate and tshark' assess saved.mqsc
grep -q 'no channel or link empties' output || fail "no finding for the idle queue: $(cat output)"
expect 0 processed mqsc --data data saved.mqsc
expect 10 'only a gateway that is serving' mqsc --data data <<<'PING CHANNEL(QM1.FAR)'
! grep -q QM1.FAR FAR.log || fail 'a gateway that was not serving made a call'

expect 0 processed mqsc --data data <<<'ALTER CHANNEL(QM1.FAR) CHLTYPE(SDR) RECORD(YES) HBINT(1); RESET CHANNEL(QM1.FAR) SEQNUM(41)'
expect 0 processed mqsc --connect "$far" <<<'ALTER CHANNEL(QM1.FAR) CHLTYPE(RCVR) HBINT(1)'
serve --http "$host:0"
MQSERVER="SYSTEM.DEF.SVRCONN/TCP/$host($port)"
head -c 40000 /dev/zero | tr '\0' Z >large.txt
expect 0 'put 1' put ORDERS large.txt --format MQSTR --ccsid 1208
expect 0 'took 1' get ORDERS --connect "$far" --count 1 --wait 30 --output-format raw --output got.txt
cmp large.txt got.txt
for _ in {1..300}; do
  "$psgate" mqsc <<<'DISPLAY CHRECORD(QM1.FAR)' >segments.txt
  grep -q 'received HEARTBEAT' segments.txt && break
  sleep 0.1
done
site=$(sed -n 's|.*console is at \(http://[^ ]*\)|\1|p' log)
curl -sf "${site}metrics" >metrics
grep -q 'psgate_channel_messages_total{channel="QM1.FAR"} 1$' metrics || fail "$(grep channel metrics)"
expect 0 processed mqsc --connect "$far" <<<'RESET CHANNEL(QM1.FAR) SEQNUM(7)'
expect 0 'put 1' put ORDERS --format MQSTR --ccsid 1208 <<<'held'
await log 'expects sequence number 7'
expect 0 AMQ8020 mqsc <<<'PING CHANNEL(QM1.FAR)'
curl -sf "${site}api/v1/mqsc" -H 'Content-Type: application/json' -d '{"script": "PING CHANNEL(QM1.FAR)"}' >pinged
grep -q AMQ8020 pinged || fail "the API did not ping: $(cat pinged)"
curl -sf "${site}api/v1/overview" >overview
grep -q 'Channel QM1.FAR: .*expects sequence number 7' overview || fail "the overview is silent: $(cat overview)"

"$psgate" mqsc <<<'DISPLAY CHRECORD(QM1.FAR)' | grep '^[IO] ' | text2pcap -q -D -T 50000,1414 - segments.pcap >/dev/null 2>&1
tshark -r segments.pcap -O mq 2>/dev/null | tr -s ' .' >dissected
! grep -q '5a 5a' segments.txt || fail 'the recording holds message data'
! grep -i 'malformed' dissected || fail 'tshark finds a segment malformed'
for line in 'CapFlag1.: 0x07, Split messages, Conversion capable, Message sequence' 'MaxMsgBtch: 50' 'SeqWrapVal: 999999999' \
  'ChannelNme: QM1.FAR' 'QMgrName.: FAR' 'HBInterval: 1' 'IniErrFlg1: 0x20, Invalid Max Msg batch' 'MaxMsgBtch: 20' \
  '(RESET_DATA)' 'SeqNum: 41' 'Seq Numb: 41' 'Buf len.: 32718' 'Buf len.: 7710' 'Msg len.: 40428' 'Remote Q: ORDERS' \
  'Rmt QMgr: FAR' 'Format.: MQSTR' 'RepToQMgr: QM1' 'Ctl Flag 1: 0x10, First Seg' 'Ctl Flag 1: 0x20, Last Seg' \
  'Ctl Flag 1: 0x01, Confirm Req' '(HEARTBEAT)' 'Code.: MSG_SEQUENCE_ERROR (4)' 'Value.: 7' 'Length: 20' \
  'Buffer: 000102030405060708090a0b0c0d0e0f'; do
  grep -qF -- "$line" dissected || fail "tshark does not show '$line': $(cat dissected)"
done

start NEW
expect 0 'QM1.FAR.*it is stopped' migrate --from "$host:$port" --to "$address"
expect 0 'STATUS(STOPPED)' mqsc --connect "$address" <<<'DISPLAY CHSTATUS(QM1.FAR) XQMSGSA'
grep -q 'XQMSGSA(1)' output || fail "the waiting message was not copied: $(cat output)"

start MENDED --mqsc saved.mqsc
expect 0 'QM1.FAR.*it is stopped' migrate --from "$host:$port" --to "$address" --no-definitions
