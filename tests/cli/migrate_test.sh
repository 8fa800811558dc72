#!/usr/bin/env bash
# psgate migrate from gateway to gateway and through a folder, and psgate put with more than a unit of work holds.
set -euo pipefail
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
declare -A at

# start PLACE: a new gateway. They all have one name.
start() {
  "$psgate" serve --qmgr QM --listen "$host:0" --data "$1" 2>"$1.log" &
  server=$!
  await "$1.log" listening
  at[$1]=$(sed -n "s/.*listening on \($host:[0-9]*\).*/\1/p" "$1.log")
}
on() { "$psgate" "${@:2}" --connect "${at[$1]}"; }
mqsc() { on "$1" mqsc >shown || fail "$(cat shown)"; }
shows() {
  mqsc "$1" <<<"$2"
  for text in "${@:3}"; do grep -qF -- "$text" shown || fail "no '$text' in: $(cat shown)"; done
}
said() { for text; do grep -q -- "$text" output || fail "no '$text' in: $(cat output)"; done; }
put() { on "$1" put "$2" 2>put.log || fail "$(cat put.log)"; }
# messages FIRST LAST [MQMD LINES]: a dump.
messages() {
  awk -v first="$1" -v last="$2" -v more="${3:-}" 'BEGIN {
    for (n = first; n <= last; n++)
      printf "A MSI %048d\nA FMT MQSTR\nA PER 1\nA USR ann\nA PAN till\nA PTD 20010203\nA PTT 04050607\n%sS \"m%d\"\n", n, more, n
  }'
}
# What a put cannot keep exactly is left out.
contents() { on "$1" browse "$2" 2>/dev/null | sed '/^A RTM *$/d; /^A RTM QM *$/d; s/^A EXP [0-9]*$/A EXP some/'; }
alike() { diff <(contents "$1" "$3") <(contents "$2" "$3") >difference || fail "$3 differs: $(head -20 difference)"; }
# rfh1 PLACE QUEUE NAME-VALUES [BODY]: an RFH1 command, which has run when this returns.
rfh1() {
  local pairs
  printf -v pairs "%-$(((${#3} + 3) / 4 * 4))s" "$3"
  {
    printf 'A FMT MQHRF\nA ENC 273\nA CCS 1208\nA PER 1\nA MST 1\nA RTQ ANSWERS\nA COI %048d\n' 7
    printf 'X 5246482000000001%08X00000111000004B84D5153545220202000000000\nS "%s%s"\n' $((32 + ${#pairs})) "$pairs" "${4:-}"
  } | put "$1" "$2"
  on "$1" get ANSWERS --count 1 --wait 60 2>/dev/null | "$psgate" inspect >answer
  grep -q 'MQRC_NONE' answer || fail "$(cat answer)"
}

start old
start new
mqsc old <<'END'
ALTER QMGR MAXUMSGS(100) DESCR('the old one')
DEFINE QLOCAL(ORDERS) INITQ(STARTS) PROCESS(TILL)
DEFINE QLOCAL('odd/name%') MSGDLVSQ(FIFO)
DEFINE QLOCAL(FAR) USAGE(XMITQ)
DEFINE QREMOTE(THERE) RNAME(IN) RQMNAME(FAR)
DEFINE QLOCAL(STARTS)
DEFINE QLOCAL(ANSWERS)
DEFINE QLOCAL(RECEIPTS)
DEFINE QLOCAL(TICKER)
DEFINE QLOCAL(AUDIT)
DEFINE QLOCAL(NEWS.STREAM)
DEFINE PROCESS(TILL) APPLICID('till')
DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN)
DEFINE TOPIC(PRICES) TOPICSTR('Prices')
DEFINE TOPIC(EURO) TOPICSTR('Euro')
ALTER NAMELIST(SYSTEM.QPUBSUB.SUBPOINT.NAMELIST) NAMES(SYSTEM.BROKER.DEFAULT.SUBPOINT, EURO)
SET CHLAUTH(APPS) TYPE(ADDRESSMAP) ADDRESS('10.*') USERSRC(NOACCESS)
SET AUTHREC PROFILE('ORDERS') OBJTYPE(QUEUE) GROUP('apps') AUTHADD(GET,PUT)
DEFINE SUB('it''s managed') TOPICSTR('Prices/#') DESTCLAS(MANAGED) SUBUSER('bob')
DEFINE SUB(AUDIT) TOPICOBJ(PRICES) TOPICSTR('+') DEST(AUDIT) SELECTOR('JMSPriority < 9') PSPROP(RFH2)
END

# put: more than MAXUMSGS, and how far it got.
messages 1 120 >many
expect 1 'message 121: .*; nothing was put' put ORDERS <(cat many - <<<$'A PRI high\nS "m"') --connect "${at[old]}"
shows old 'ALTER QLOCAL(ORDERS) MAXDEPTH(110); DISPLAY QLOCAL(ORDERS) CURDEPTH' 'CURDEPTH(0)'
expect 1 'many, message 111: MQRC_Q_FULL.*messages 1 to 100 were put, and --skip 100' put ORDERS many --connect "${at[old]}"
mqsc old <<<'ALTER QLOCAL(ORDERS) MAXDEPTH(5000)'
expect 1 'only 120 message' put ORDERS many --skip 121 --connect "${at[old]}"
expect 0 'put 20 message' put ORDERS many --skip 100 --connect "${at[old]}"
[[ $(contents old ORDERS | grep '^A MSI') == $(grep '^A MSI' many) ]] || fail 'put lost or doubled a message'

{
  messages 1 2 'A PRI 1\nA EXP 900000\n'
  messages 3 3 "A PRI 9\nA VER 2\nA GRP $(printf %048d 5)\nA MSQ 2\nA OFF 4\nA MSF 10\n"
} | put old 'odd/name%'
messages 1 2 | put old THERE
messages 1 1 'A RPT 2304\nA RTQ RECEIPTS\n' | put old SYSTEM.DEAD.LETTER.QUEUE # It asks for COA and COD.
control=SYSTEM.BROKER.CONTROL.QUEUE
rfh1 old $control 'MQPSCommand RegSub MQPSTopic Prices/* MQPSQName TICKER MQPSRegOpts CorrelAsId MQPSRegOpts Anon'
rfh1 old $control 'MQPSCommand RegSub MQPSTopic 5%%/* MQPSQName TICKER MQPSStreamName NEWS.STREAM MQPSSubName desk MQPSSubIdentity one MQPSRegOpts JoinExcl'
rfh1 old $control 'MQPSCommand RegPub MQPSTopic a%*b MQPSQName TICKER'
rfh1 old NEWS.STREAM 'MQPSCommand Publish MQPSTopic 5%%/up MQPSPubOpts RetainPub MQPSPubOpts NoReg Desk East' story
psc='<psc><Command>RegSub</Command><Topic>#</Topic><SubPoint>Euro</SubPoint><Filter>size = 1</Filter><SubName>big</SubName><QName>AUDIT</QName></psc>'
printf 'A FMT MQHRF2\nA ENC 273\nA CCS 1208\nA MST 1\nA RTQ ANSWERS\nX %s%08X%s%08X\nS "%-148s"\n' 5246482000000002 188 \
  00000111000004B8202020202020202000000000000004B8 148 "$psc" | put old $control
on old get ANSWERS --count 1 --wait 60 >/dev/null 2>&1
mqsc old <<<"ALTER SUB('big') PSPROP(NONE) SUBUSER('carol')"
on old pub Prices/Apple 1 --retain --persistent --dialect mqi
on old pub Prices/Pear 2 --retain --dialect pcf
mqsc old <<'END'
ALTER QLOCAL(ORDERS) MAXDEPTH(70) PUT(DISABLED) TRIGGER
ALTER QLOCAL(FAR) MAXMSGL(10)
ALTER TOPIC(PRICES) PUB(DISABLED) DURSUB(NO)
ALTER QLOCAL(AUDIT) GET(DISABLED)
END
copy=(migrate --from "${at[old]}" --to "${at[new]}")
state() {
  on "$1" mqsc --dump
  { on "$1" mqsc <<<'DISPLAY SUB(*) ALL; DISPLAY QLOCAL(*) CURDEPTH' || true; } | grep -v 'AMQ.MQSC' # It may have no SUB.
}

expect 2 'name both ends' migrate --from "${at[old]}"
expect 1 'same queue manager' migrate --from "${at[old]}" --to "localhost:${at[old]#*:}"
expect 1 'AUDIT: not copied: it has GET(DISABLED)' "${copy[@]}" --dry-run
mqsc old <<<'ALTER QLOCAL(AUDIT) GET(ENABLED)'
state old >old.before
state new >new.before
expect 0 'ORDERS: 120 to copy' "${copy[@]}" --dry-run
diff new.before <(state new) || fail 'a dry run changed the target'

expect 0 'the target matches the source' "${copy[@]}"
said 'ORDERS: 120 message(s) at both ends' 'retained publications: 3 at both' 'registered subscribers: 3 at both' \
  "queue of SUB('it''s managed'): 2 message"
diff old.before <(state old) || fail 'the source was changed'
for queue in ORDERS 'odd/name%' FAR TICKER AUDIT RECEIPTS; do alike old new "$queue"; done
contents new SYSTEM.DEAD.LETTER.QUEUE | grep -q '^A RPT 2048' || fail 'the request for a COD alone should stay'
diff <(on old mqsc --dump | grep -v DESTCORL) <(on new mqsc --dump | sed '/PSGATE.MIGRATE/,/REPLACE/d' | grep -v DESTCORL) |
  grep '^[<>]' | grep -v 'TOPICOBJ\|TOPICSTR' && fail 'the definitions differ'
shows new "DISPLAY PUBLISHER(*); DISPLAY SUB('big') ALL" 'PUBLISHER(a*b)' 'TOPICSTR(Euro/#)' 'SELECTOR(size = 1)' \
  'PSPROP(NONE)' 'SUBUSER(carol)' 'SUBTYPE(API)'
rfh1 new $control 'MQPSCommand ReqUpdate MQPSTopic Prices/Pear MQPSQName TICKER MQPSRegOpts CorrelAsId'
on new browse TICKER 2>/dev/null | grep '^A FMT' | tail -n 1 | grep -q MQPCF || fail 'it was published as PCF'
on new sub '5%%/*' --dialect rfh1 --stream NEWS.STREAM --count 1 --timeout 60 2>/dev/null | grep -qx story || fail 'not retained'

# Once applications have moved, a second run must add nothing.
on new get TICKER >/dev/null 2>&1
messages 9 9 'A EXP 90\n' | put new RECEIPTS # As if it had just expired at the source.
expect 1 'only compares' "${copy[@]}"
said 'TICKER: the source has 3 message(s), .* and the target 0' 'RECEIPTS: 1 message(s) at both ends'
on new get RECEIPTS >/dev/null 2>&1
shows new 'DISPLAY QLOCAL(TICKER) CURDEPTH' 'CURDEPTH(0)'

# Going back, to queues that still hold the old messages.
mqsc new <<<"ALTER TOPIC(PRICES) PUB(ENABLED); DELETE SUB(AUDIT); ALTER QLOCAL(ORDERS) DESCR('changed'); DEFINE QLOCAL(LATER)"
on new get ORDERS --count 100 >/dev/null 2>&1
on new pub Prices/Apple 3 --retain --persistent --dialect mqi
messages 1 1 | put new LATER
back=(migrate --from "${at[new]}" --to "${at[old]}")
expect 1 "ORDERS: not copied: the target's queue holds 120" "${back[@]}" --dry-run
expect 0 'ORDERS: 120 at the target moved to attic/queues/ORDERS.txt' "${back[@]}" --replace attic
said "SUB('AUDIT'): saved and removed"
[[ $(grep -c '^A MSI' attic/queues/ORDERS.txt) == 120 ]] || fail 'the old messages were not saved'
for queue in ORDERS TICKER LATER RECEIPTS; do alike old new "$queue"; done
shows old 'DISPLAY QLOCAL(ORDERS) DESCR PUT; DISPLAY TOPIC(PRICES) PUB' 'DESCR( )' 'PUT(DISABLED)' 'PUB(DISABLED)'
on old sub Prices/Apple --count 1 --timeout 60 2>/dev/null | grep -qx 3 || fail 'the retained publication is the old one'

# Through a folder, as an editor on Windows might save it. A run that leaves a queue out is finished by the next.
expect 1 'holds other files' migrate --from "${at[new]}" --to-folder attic/queues
expect 0 'ORDERS: 20 message(s) at both ends' migrate --from "${at[new]}" --to-folder saved
sed -i '1s/^/\xEF\xBB\xBF/; s/$/\r/' saved/*.* saved/queues/*
start third
load=(migrate --from-folder saved --to "${at[third]}")
cp saved/queues/ORDERS.txt orders
printf 'A PER 1\r\nX 4\r\n' >>saved/queues/ORDERS.txt
expect 1 'ORDERS.txt, message 21' "${load[@]}"
diff new.before <(state third) || fail 'a damaged folder changed the target'
# Its 11th message asks for a report and names no queue for it.
awk '/^A RPT/ && ++n == 11 { $0 = "A RPT 2048\r" } 1' orders >saved/queues/ORDERS.txt
cp orders saved/queues/SYSTEM.DDELAY.LOCAL.QUEUE.txt
expect 1 'ORDERS: MQRC_MISSING_REPLY_TO_Q.*message 11' "${load[@]}"
said 'held back' 'DDELAY.LOCAL.QUEUE: not copied: delayed messages'
rm saved/queues/SYSTEM.DDELAY.LOCAL.QUEUE.txt
shows third 'DISPLAY QLOCAL(ORDERS) CURDEPTH PUT TRIGGER' 'CURDEPTH(10)' 'PUT(DISABLED)' ' TRIGGER'
awk '/^A PRI/ && ++n == 4 { $0 = "A PRI 7\r" } 1' orders >saved/queues/ORDERS.txt
expect 1 'ORDERS: not copied: the source or the target has changed .* at message 4' "${load[@]}"
cp orders saved/queues/ORDERS.txt
on third get LATER >/dev/null 2>&1
expect 1 'LATER: not copied: messages that an earlier run copied have left' "${load[@]}"
said 'ORDERS: 10 copied, 10 there already'
expect 0 'the target matches the source' "${load[@]}" --skip 'LAT*'
for queue in ORDERS 'odd/name%' FAR TICKER; do alike new third "$queue"; done
shows third 'DISPLAY CHANNEL(APPS); DISPLAY SUB(*) SUBUSER' 'CHANNEL(APPS)' 'SUBUSER(bob)'

# With no broker to ask, as MQ V7 has no metatopics, and to a gateway that has users.
mqsc new <<<'ALTER QMGR PSMODE(COMPAT)'
messages 1 1 | put new SYSTEM.BROKER.DEFAULT.STREAM
start fourth
on fourth user add admin --group mqm <<<secret >/dev/null
echo secret >password
last=(migrate --from "${at[new]}" --to "${at[fourth]}")
expect 1 'the target: .*pass --to-user' "${last[@]}"
last+=(--to-user admin --to-password-file password)
expect 1 'SYSTEM.BROKER.DEFAULT.STREAM: not copied: commands are waiting' "${last[@]}"
expect 0 'no metatopics describe 2 registration' "${last[@]}" --skip SYSTEM.BROKER.DEFAULT.STREAM
export PSGATE_USER=admin PSGATE_PASSWORD=secret
shows fourth "DISPLAY QMGR PSMODE; DISPLAY SUB(*) WHERE(DEST EQ TICKER) TOPICSTR SUBUSER PSPROP" 'PSMODE(COMPAT)' \
  'TOPICSTR(NEWS.STREAM/5%%/*)' 'TOPICSTR(Prices/*)' "SUBUSER($(id -un))" 'PSPROP(COMPAT)'
unset PSGATE_USER PSGATE_PASSWORD

# What must not be left behind in silence, and what must not be copied.
start fifth
start sixth
mqsc fifth <<'END'
DEFINE QLOCAL(WORK); DEFINE QMODEL(UNUSED) INITQ(WORK); DEFINE QLOCAL(SYSTEM.MINE); DEFINE QLOCAL(CENTRAL)
DEFINE QLOCAL(SYSTEM.LINK.FAR.0A); DEFINE QLOCAL(PSGATE.LINK.SYNC); DEFINE QLOCAL(PSGATE.LINK.TOPICS)
DEFINE SUB('PSGATE.LINK.TOPICS a/#') TOPICSTR('a/#') DEST(PSGATE.LINK.TOPICS)
DELETE QLOCAL(SYSTEM.ADMIN.QMGR.EVENT) PURGE; DEFINE QALIAS(SYSTEM.ADMIN.QMGR.EVENT) TARGET(CENTRAL)
DEFINE CHANNEL(SHUT) CHLTYPE(SVRCONN); STOP CHANNEL(SHUT)
END
for queue in WORK SYSTEM.MINE SYSTEM.LINK.FAR.0A PSGATE.LINK.SYNC; do messages 1 1 | put fifth "$queue"; done
copy=(migrate --from "${at[fifth]}" --to "${at[sixth]}")
expect 1 'SYSTEM.LINK.FAR.0A: not copied: a link has yet to deliver' "${copy[@]}"
mqsc fifth <<<"CLEAR QLOCAL(SYSTEM.LINK.FAR.0A); DEFINE MEDIATION(M) TOPICSTR('m') TARGET(WORK) ENABLED(NO)"
"$psgate" pub m waiting --connect "${at[fifth]}"
expect 1 'not copied: publications are waiting for a mediation' "${copy[@]}"
mqsc fifth <<<"DELETE MEDIATION(M) PURGE; DEFINE MEDIATION(M) TOPICSTR('m') TARGET(WORK); ALTER QLOCAL(WORK) MAXDEPTH(9)"
expect 0 'WORK: 1 message(s) at both ends' "${copy[@]}"
said 'its mediations are NOT copied'
said 'SYSTEM.MINE: 1 message(s) at both ends' "SHUT'): note: it is stopped" 'keeps its own MAXDEPTH' 'an end of a link'
shows sixth 'DISPLAY QALIAS(SYSTEM.ADMIN.QMGR.EVENT); DISPLAY QLOCAL(PSGATE.LINK.SYNC)' 'TARGET(CENTRAL)' 'CURDEPTH(0)'
expect 10 'not found' mqsc --connect "${at[sixth]}" <<<'DISPLAY SUB(*)'
mqsc fifth <<<'DEFINE QLOCAL(LATE)'
expect 1 "LATE'): the target does not have it" "${copy[@]}"

mkdir by_hand
echo 'DEFINE QLOCAL(COPIED) STREAMQ(COPIES)' >by_hand/definitions.mqsc
touch by_hand/COPIED.txt
expect 1 'WILL BREAK: STREAMQ.*--allow-breaks' migrate --from-folder by_hand --to "${at[sixth]}"
said 'COPIED.txt: not read'
