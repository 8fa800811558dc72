#!/usr/bin/env bash
# The command line, as a user drives it.
set -euo pipefail
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# A loopback address of its own: it dials the server's port after the server has gone, and must not reach another test's.
host=127.$((1 + ($$ >> 16))).$(($$ >> 8 & 255)).$(($$ & 255))

expect 0 'PCF  receives MQHRF  in CCSID 1208  Prices/果物/りんご: りんご 120円' demo
[[ $(grep -c 'Cherry £4.20' output) == 4 ]] || fail "$(cat output)"
expect 2 Subcommands
expect 2 'not a supported CCSID' pub t x --ccsid 4
expect 1 'pass --allow-anonymous' serve --data refused --listen 0.0.0.0:0
printf 'DEFINE QLOCAL(A)\nDEFINE QLOCAL(B) COLOUR(RED)\n' >bad.mqsc
expect 1 'bad.mqsc:2:18: COLOUR' serve --data refused --listen 127.0.0.1:0 --mqsc bad.mqsc
expect 1 'cannot read none.mqsc' serve --data refused --listen 127.0.0.1:0 --mqsc none.mqsc

printf '\xEF\xBB\xBFdefine channel(apps) chltype(svrconn)\r\n' >setup.mqsc
serve --mqsc setup.mqsc --qmgr PAYROLL
expect 1 "in use by process $server" serve --data data --listen 127.0.0.1:0
expect 1 'Address already in use' serve --data other --listen "$host:$port"
expect 1 'MQRC_UNKNOWN_CHANNEL_NAME (2540)' pub t x --channel NONE
expect 1 'MQRCCF_TOPIC_ERROR (3072)' pub 'a/#' x
expect 1 'CCSID 819 cannot hold it' pub t 日本 --ccsid 819

"$psgate" sub 'News/*' --dialect rfh1 --ccsid 939 --count 4 --timeout 30 --show-topic >received 2>notes &
subscriber=$!
await notes subscribed "$subscriber"
printf '一\r\n\ntwo\n' | "$psgate" pub News/Lines
"$psgate" pub News/Twice three --dialect pcf --count 2 --retain --persistent
wait "$subscriber"
diff received <(printf 'News/Lines\t一\nNews/Lines\ttwo\nNews/Twice\tthree\nNews/Twice\tthree\n')

"$psgate" sub 'V7/#' --dialect mqi --count 2 --timeout 30 --show-topic >received 2>notes &
subscriber=$!
await notes 'subscribed to V7' "$subscriber"
"$psgate" pub V7/New 新 --dialect mqi --ccsid 939 --retain
"$psgate" pub V7/Old old --dialect pcf
wait "$subscriber"
diff received <(printf 'V7/New\t新\nV7/Old\told\n')
expect 0 '^新$' sub 'V7/*' --dialect rfh1 --count 1
expect 1 'only RFH1 and PCF commands have streams' pub t x --dialect mqi --stream S

# A capture is inspected, converted, replayed, and taken off its queue again.
cat >capture <<'END'
A ENC 273
A CCS 819
A FMT MQHRF
A USR someone
A PAN old.exe
X 5246482000000001000000400000011100000333
X 4D5153545220202000000000
S "MQPSCommand Publish MQPSTopic t replayed"
END
expect 0 "RFH1 Publish: publish on 't'." inspect capture
expect 1 'Cut short: MQRFH.StrucLength' inspect <(head -n 7 capture)
expect 1 'cannot read none' inspect none capture
expect 1 'holds no message' inspect /dev/null
expect 2 'say what to convert to' convert capture
"$psgate" convert capture --dialect rfh2 --to-ccsid 500 --output converted
expect 1 'cannot create converted' convert capture --dialect pcf --output converted
expect 1 'nothing was put' put SYSTEM.DEFAULT.LOCAL.QUEUE converted <(head -n 7 capture)
printf '%s\n' '****Message properties****' " colour : 'red'" ' length - 2 bytes' "00000000: 4869 'Hi'" >listing
"$psgate" convert listing --to-ccsid 819 --output with-properties
expect 0 "colour  *'red'" inspect with-properties
expect 0 'put 2 message' put SYSTEM.DEFAULT.LOCAL.QUEUE capture converted
expect 0 'copied 2 message' browse SYSTEM.DEFAULT.LOCAL.QUEUE --output browsed
if "$psgate" get SYSTEM.DEFAULT.LOCAL.QUEUE >/dev/full 2>output; then fail 'a full disk went unnoticed'; fi
expect 0 'took 2 message' get SYSTEM.DEFAULT.LOCAL.QUEUE --output taken
diff <(grep -v '^A BOC' browsed) <(grep -v '^A BOC' taken)
expect 0 '"PutApplName":"old.exe".*"text":"replayed".*"dialect":"RFH2"' inspect --json taken
"$psgate" inspect --json taken | iconv -t UTF-16 | "$psgate" compose --output-format dmpmqmsg | diff taken -

stop
expect 1 'MQRC_HOST_NOT_AVAILABLE (2538)' pub t x
expect 1 'belongs to queue manager PAYROLL' serve --data data --qmgr OTHER --listen 127.0.0.1:0
serve
expect 0 '^three$' sub 'News/#' --count 1 --qmgr PAYROLL
expect 1 'nothing was published' sub Quiet --timeout 0.01
