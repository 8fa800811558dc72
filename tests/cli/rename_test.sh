#!/usr/bin/env bash
# psgate rename, and the aliases that it leaves.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"

cat >setup.mqsc <<'END'
DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN)
DEFINE QLOCAL(Q)
DEFINE QLOCAL(NEW) USAGE(XMITQ)
DEFINE QREMOTE(OLDEST) RQMNAME(OLD)
DEFINE SUB(HERE) TOPICSTR('a') DEST(Q) DESTQMGR('OLD')
DEFINE SUB(THERE) TOPICSTR('b') DEST(Q) DESTQMGR('NEW')
END
sub_id() { "$psgate" mqsc <<<'DISPLAY SUB(HERE) SUBID' | grep -o 'SUBID([0-9A-F]*)'; }

serve --qmgr OLD --mqsc setup.mqsc
before=$(sub_id)
printf 'A PER 1\nA FMT MQSTR\nA RTQ Q\nA RTM OLD\nA RPT 2048\nS "kept"\n' >request
"$psgate" put Q request
expect 1 'is in use' rename NEW --data data
stop
expect 1 'is called OLD already' rename OLD --data data
expect 1 'letters, digits' rename 'N W' --data data
expect 1 'No such file' rename NEW --data nowhere
[[ ! -e nowhere ]] || fail 'a store was made'
expect 0 'QREMOTE(OLD) is its alias' rename NEW --data data
grep -q "Subscription 'THERE' delivered to Q at another" output || fail "$(cat output)"
grep -q 'Queue NEW led to another' output || fail "$(cat output)"
expect 1 'belongs to queue manager NEW' serve --qmgr OLD --data data --listen 127.0.0.1:0

serve --qmgr NEW
[[ $(sub_id) == "$before" ]] || fail 'the id of a subscription has changed'
# The report of its delivery is addressed to OLD.
expect 0 6B657074 get Q --count 1
expect 0 'A MST 4' get Q --count 1
expect 0 'created' mqsc <<<"DEFINE SUB(LATER) TOPICSTR('c') DEST(Q) DESTQMGR('OLDEST')"
for topic in a b c; do "$psgate" pub "$topic" news; done
expect 0 'took 3 message' get Q
stop
expect 0 'Alias OLD is no longer needed' rename OLD --data data
grep -q 'addressed to NEW will NOT arrive' output || fail "$(cat output)"
expect 0 'is sound: queue manager OLD' verify --data data

# A default folder follows the name.
export XDG_STATE_HOME=$work/state
mkdir -p state/psgate/TAKEN
mv data state/psgate/OLD
expect 1 'TAKEN exists' rename TAKEN --qmgr OLD
expect 0 'data folder is now .*/THIRD' rename THIRD --qmgr OLD
expect 0 'is sound: queue manager THIRD' verify --qmgr THIRD
