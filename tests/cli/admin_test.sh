#!/usr/bin/env bash
# mqsc, explain, user and auth, and TLS, as an administrator drives them.
set -euo pipefail
make_certificates=$(realpath "$(dirname "$0")/../support/make_certificates")
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
unset PSGATE_USER PSGATE_PASSWORD

"$make_certificates" .
cp server.pem current.pem
echo 'DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN)' >setup.mqsc
expect 1 'cannot use ca.crt as an unencrypted PEM key' serve --data data --listen 127.0.0.1:0 --tls-cert ca.crt
serve --mqsc setup.mqsc --tls-cert current.pem --tls-ca ca.crt

printf "def ql(orders) +\r\n  clwlrank(1)\r\ndef sub(s) topicstr('/a') dest(orders); dis ql(orders) curdepth\r\nend\r\nnonsense" >good
expect 0 'Nothing will be changed' mqsc --check good
expect 10 'AMQ8147' mqsc <<<'DISPLAY QLOCAL(ORDERS)'
expect 0 'ignored what means nothing here: CLWLRANK' mqsc <good
grep -q '^3 MQSC commands read' output || fail "$(cat output)"
expect 10 'at line 3, column 4 of' mqsc <<<$'* typo\nALTER QLOCAL(ORDERS) +\n   MAXDEPHT(1)'
echo 'DEFINE QLOCAL(COPIED) STREAMQ(COPIES) REPLACE' >breaking
expect 10 'One command left out something that WILL BREAK' mqsc breaking
expect 0 'PSG1900: WILL BREAK: STREAMQ' mqsc --allow-breaks breaking
expect 1 '"verdict":"will break","object":"QLOCAL(COPIED)"' assess --json breaking
expect 0 'Findings: 0 will break' assess
expect 1 'holds neither MQSC nor a message' assess breaking ca.crt
expect 0 AMQ8008 mqsc --check --connect "127.0.0.1:$port" <<<'ALTER QLOCAL(ORDERS) MAXDEPTH(1)'
expect 0 'ignored STOP CHANNEL' mqsc --check <<'END'
STOP CHANNEL(TO.BRANCH)
DISPLAY CHANNEL(TO.BRANCH)
DISPLAY CHSTATUS(*)
DISPLAY SUB(*) SELTYPE WHERE(SUBTYPE EQ USER)
DISPLAY SUB(SYSTEM.DEFAULT.SUB)
DISPLAY CLUSQMGR(*)
CLEAR TOPICSTR('t') CLRTYPE(RETAINED)
END
expect 10 AMQ8147 mqsc --check <<<'DISPLAY QLOCAL(NONE)'
echo 'DEFINE QLOCAL(HALF) +' >half
expect 10 'cut short' mqsc half
expect 10 AMQ8147 mqsc <<<'DISPLAY QLOCAL(HALF)'
expect 1 'half:1:21: the command is cut short' serve --data refused --listen 127.0.0.1:0 --mqsc half
expect 10 'pass --ignore-security' mqsc <<<"SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*.example.com') USERSRC(NOACCESS)"
expect 0 'NOT enforced' mqsc --ignore-security <<<"SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*.example.com') USERSRC(NOACCESS)"
expect 0 'a leading slash' explain a
if "$psgate" mqsc <<<'DISPLAY QLOCAL(ORDERS)' >/dev/full 2>output; then fail 'a full disk went unnoticed'; fi

expect 1 'must be in group mqm' user add bob <<<'p4ss word'
expect 0 'User created' user add admin --group mqm <<<'s3cret'
expect 20 'pass --user' mqsc </dev/null
expect 20 'there is no password' mqsc --user admin </dev/null
printf 's3cret\r\n' >password
admin=(--user admin --password-file password --tls-ca ca.crt)
expect 0 'User created' user add bob --group apps "${admin[@]}" <<<'p4ss word'
expect 0 'User created' user add carol --group apps --sslpeer CN=carol --no-password "${admin[@]}"
expect 0 'USER(carol) *GROUPS(apps)' user list "${admin[@]}"
expect 0 AMQ8862 auth -m QM1 -t qmgr -g apps +connect "${admin[@]}"
expect 0 AMQ8862 auth "${admin[@]}" -t queue -n 'ORD*' -g apps +allmqi -get
expect 0 'AUTHLIST(BROWSE,INQ,PUT,' auth -t queue -n ORDERS -p bob "${admin[@]}"
expect 2 'neither an option nor an authority' auth -t queue -n Q -g apps +write

head -c 3M /dev/urandom >large
PSGATE_PASSWORD='p4ss word' expect 0 'put 1 message' put ORDERS --raw large --user bob --tls-ca ca.crt
PSGATE_PASSWORD='p4ss word' expect 1 'MQRC_NOT_AUTHORIZED' get ORDERS --user bob
await log "user 'bob' lacks +get on queue ORDERS"
[[ $(grep -c "user 'bob' lacks +get on queue ORDERS" log) == 1 ]] || fail "$(cat log)"
PSGATE_PASSWORD='wr0ng' expect 1 'MQRC_NOT_AUTHORIZED' browse ORDERS --user bob
if grep -E 'p4ss|s3cret|wr0ng' log; then fail 'the log holds a password'; fi
"$psgate" browse ORDERS --output-format raw --tls-ca ca.crt --tls-cert carol.pem | cmp large -
expect 1 'psgate: ' browse ORDERS --tls-ca ca.crt --tls-cert stranger.pem
await log 'certificate is refused: self-signed'
expect 1 'certificate is refused: hostname mismatch' browse ORDERS --tls-ca ca.crt --connect "localhost:$port"
if openssl s_client -connect "127.0.0.1:$port" -tls1_1 -cipher DEFAULT@SECLEVEL=0 </dev/null &>output; then fail 'TLS 1.1'; fi
await log 'unsupported protocol'

echo broken >current.pem
kill -HUP "$server"
await log 'the old certificates stay'
cp stranger.pem current.pem
expect 0 AMQ8560 mqsc "${admin[@]}" <<<'REFRESH SECURITY TYPE(SSL)'
expect 1 'certificate is refused' user list "${admin[@]}"
"$psgate" mqsc --dump --user admin --password-file password --tls-ca stranger.crt >dumped
stop

expect 0 'User changed' user change admin --new-password --data data <<<'forgotten'
rm -rf data
serve --mqsc setup.mqsc
expect 0 'All valid MQSC commands were processed' mqsc dumped
"$psgate" mqsc --dump --user admin --password-file password | diff dumped -
