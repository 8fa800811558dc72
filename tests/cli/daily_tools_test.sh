#!/usr/bin/env bash
# The dead-letter handler and the trigger monitor as long-running processes: waiting, signals, children and kills.
set -euo pipefail
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

cat >setup.mqsc <<END
DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN)
DEFINE QLOCAL(WORK) PUT(DISABLED) MAXDEPTH(99999)
DEFINE TOPIC(T) TOPICSTR('T') USEDLQ(YES)
DEFINE SUB(S) TOPICSTR('T') DEST(WORK) PSPROP(NONE)
DEFINE QLOCAL(INIT)
DEFINE PROCESS(P) APPLICID('$work/program')
DEFINE QLOCAL(JOBS) TRIGGER TRIGTYPE(EVERY) INITQ(INIT) PROCESS(P)
END
serve --mqsc setup.mqsc
mqsc() { expect 0 "${2:-AMQ}" mqsc <<<"$1"; }
dead=SYSTEM.DEAD.LETTER.QUEUE

printf '\xEF\xBB\xBFwait(no)\r\naction(fwd) +\r\n  fwdq(a b)\r\n' >faulty
expect 1 '^faulty:3:10: a ) is expected' dead-letters faulty
expect 0 'has 1 rule' dead-letters --check --connect "$host:1" <<<'ACTION(DISCARD)'
expect 1 2058 dead-letters <<<$'INPUTQM(OTHER)\nACTION(DISCARD)'
expect 1 'MQOPEN of NONE' dead-letters --queue NONE <<<$'INPUTQ(WORK)\nACTION(DISCARD)'

# It waits for messages, and tries again until the queue takes them.
"$psgate" dead-letters <<<$'RETRYINT(1)\nACTION(RETRY) RETRY(99)' >said 2>&1 &
tool=$!
await said handling $tool
"$psgate" pub T first --persistent --dialect mqi
await said 'attempt 1 of 99: MQRC_PUT_INHIBITED' $tool
mqsc 'ALTER QLOCAL(WORK) PUT(ENABLED)'
await said '): sent again to WORK' $tool
kill $tool
wait $tool
grep -q '1 sent again, 0 forwarded, 0 discarded, 0 left' said || fail "$(cat said)"

# A dry run and a forward to the queue itself change nothing. A kill loses and doubles nothing.
mqsc 'ALTER QLOCAL(WORK) PUT(DISABLED)'
"$psgate" pub T more --persistent --dialect mqi --count 200
mqsc 'ALTER QLOCAL(WORK) PUT(ENABLED)'
expect 0 'would be 0 sent again, 0 forwarded, 200 discarded' dead-letters --dry-run <<<'ACTION(DISCARD)'
mqsc "DEFINE QALIAS(SAME) TARGET($dead)"
expect 0 '0 forwarded, 0 discarded, 200 left' dead-letters <<<$'WAIT(NO)\nACTION(FWD) FWDQ(SAME)'
rm said
"$psgate" dead-letters <<<'ACTION(RETRY)' >said 2>&1 &
tool=$!
await said 'sent again' $tool
kill -KILL $tool
wait $tool 2>/dev/null || true
until "$psgate" mqsc <<<"DISPLAY QLOCAL($dead) IPPROCS" | grep 'IPPROCS(0)' >/dev/null; do sleep 0.01; done
expect 0 ' 0 left' dead-letters <<<$'WAIT(NO)\nACTION(RETRY)'
mqsc 'DISPLAY QLOCAL(WORK) CURDEPTH' 'CURDEPTH(201)'

# A message that its destination dead-letters again does not go round and round.
echo 'no command' >junk
"$psgate" put SYSTEM.BROKER.CONTROL.QUEUE junk --raw --format MQSTR 2>/dev/null
await log dead-lettered
expect 0 '1 sent again' dead-letters <<<$'WAIT(1)\nACTION(RETRY)'
grep -q 'has come back' output || fail "$(cat output)"

# The program runs until it finds the file `go`.
cat >program <<END
#!/bin/sh
echo "running with \$# arguments"
while [ -d "$work" ] && [ ! -e "$work/go" ]; do sleep 0.01; done
END
chmod +x program
monitor() {
  rm -f go said
  "$psgate" trigger-monitor INIT "$@" >said 2>&1 &
  tool=$!
  await said waiting $tool
}
pause() {
  kill -0 $tool
  sleep 0.01
}
job() { "$psgate" put JOBS junk --raw 2>/dev/null; }

# Asked to stop, it waits for a program in the foreground. Asked again, it ends that.
monitor
job
await said 'running with 1 arg' $tool
kill -TERM $tool
touch go
wait $tool
grep -q 'ended with status 0' said || fail "$(cat said)"
monitor # The message on JOBS triggers again.
await said running $tool
kill -TERM $tool
kill -INT $tool
wait $tool
grep -q 'ended by signal 15$' said || fail "$(cat said)"

# Programs in the background run side by side, up to the limit, and are reaped.
mqsc "ALTER PROCESS(P) ENVRDATA('a b >>$work/out 2>&1 &')"
monitor --max-programs 2
job
job
until [[ $(grep -cs 'with 3 arguments' out) == 2 ]]; do pause; done
mqsc 'DISPLAY QLOCAL(INIT) CURDEPTH' 'CURDEPTH(1)'
touch go
until [[ $(grep -c 'ended with status 0' said) == 3 ]]; do pause; done

# The dead-letter queue's own trigger does not feed it.
mqsc "DEFINE PROCESS(BAD) APPLICID('false')
      ALTER QLOCAL($dead) TRIGGER TRIGTYPE(EVERY) INITQ(INIT) PROCESS(BAD)"
await said 'discarded: .* would trigger the same program again' $tool

# With nowhere to put it, a persistent message stays, and the monitor ends.
mqsc $'ALTER QMGR DEADQ(\' \')\nALTER QLOCAL(INIT) DEFPSIST(YES)'
"$psgate" put INIT junk --raw 2>/dev/null
if wait $tool; then fail 'the monitor went on'; fi
grep -q 'cannot be dead-lettered: the queue manager has no DEADQ' said || fail "$(cat said)"
mqsc 'DISPLAY QLOCAL(INIT) CURDEPTH' 'CURDEPTH(1)'
stop
