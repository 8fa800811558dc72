#!/usr/bin/env bash
# serve --config: any TOML, what the first release took besides, and errors that name the file, the line and the key.
set -euo pipefail
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
unset PSGATE_NATS

# starts PATTERN TEXT: the gateway starts with that file, and logs the pattern.
starts() {
  rm -rf data
  printf '%b' "$2" >psgate.toml
  serve --config psgate.toml
  grep -q -- "$1" log || fail "no '$1' in: $(cat log)"
  stop
}

# refuses PATTERN TEXT
refuses() {
  printf '%b' "$2" >psgate.toml
  expect 2 "^psgate.toml:$1" serve --data data --config psgate.toml
}

for name in a b 'c#1' 'd\bx'; do echo 'DEFINE LISTENER(L)' >"$name"; done

starts 'manager DOCKS ' '[serve]  # the test gateway\nqmgr = "DOCKS"\nmax-connections = 2_000\npeer-timeout = 1_0.5\n'
starts 'manager DOCKS ' 'serve = { "qmgr" = """\nDOC\\u004BS""", body-memory = 0x10_0000, https = false }'
starts 'manager DOCKS ' '[ "serve" ]\r\nqmgr = \x27DOCKS\x27\r\nhttp-name = []\r\n[demo]\r\n'
starts 'c#1:1: ignored' '[serve]\nmqsc = [\n  "a", # first\n  "c#1",\n]\n'
starts '"level":"info"' 'serve.log-format = "json"\nserve.listen = "the command line wins"'

starts 'manager DOCKS ' '; old\n[serve]\nqmgr = DOCKS # bare\nallow-anonymous\nstandby = no\nbody-memory = 64MiB\n\x1A'
starts 'manager DOCKS ' '[default]\nserve.qmgr = "DOCKS"\n'
starts 'manager DOCKS ' '[[serve]]\nqmgr = "DOCKS"\n'
starts 'manager DOCKS ' '# caf\xE9\n[serve]\nqmgr = "DOCKS"\n[serve]\nqmgr = "LATER"\nmax-handles = 1_000\n'
starts 'manager 1_0.50 ' '[serve]\nqmgr = 1_0.50\n'
starts 'manager 007 ' '[serve]\nqmgr = 007\n'
starts 'bx:1: ignored' '[serve]\nmqsc = "d\\bx"\n'
for list in 'a b' 'a, b' '[a,\n b]' '"a"\nmqsc = "b"'; do
  starts ' b:1: ignored' "[serve]\nmqsc = $list\n"
  grep -q ' a:1: ignored' log || fail "$(cat log)"
done

refuses "2: unknown key 'log_format'; write it as log-format" '[serve]\nlog_format = "json"\n'
refuses "4: unknown key 'colour'" '[serve]\r\nqmgr = DOCKS\r\n\r\ncolour = red\r\n'
refuses "1: unknown key 'qmgr'; it belongs under \[serve\]" 'qmgr = "DOCKS"\n'
refuses "2: 'qmgr' is in the unknown section \[server\]" '[server]\nqmgr = "DOCKS"\n'
refuses "3: bad value for 'max-connections'" '[serve]\n\nmax-connections = 0\n'
refuses "2: bad value for 'qmgr'" '[serve]\nqmgr = "two words"\n'
refuses "2: bad value for 'qmgr'" '[serve]\nqmgr = ["A", "B"]\n'
refuses "2: bad value for 'mqsc'" '[serve]\nmqsc = ""\n'
refuses "2: bad value for 'standby'" '[serve]\nstandby = "perhaps"\n'
refuses "2: 'tls-key' needs tls-cert" '[serve]\ntls-key = "key.pem"\n'
refuses "2: 'http': Error while parsing string" '[serve]\nhttp = "127.0.0.1:0\n'
refuses "2: 'mqsc': Error while parsing array" '[serve]\nmqsc = ["a",\n'
refuses "1: '\[serve': " '[serve\nqmgr = "DOCKS"\n'
refuses "2: 'qmgr' has a no-break space" '[serve]\nqmgr =\xC2\xA0"DOCKS"\n'
refuses "2: 'qmgr' has a no-break space" '[serve]\nqmgr\xC2\xA0= "DOCKS"\n'
