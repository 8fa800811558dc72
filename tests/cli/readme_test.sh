#!/usr/bin/env bash
# Runs the manual's commands as they stand, and compares what they print with what the page shows.
#
#   readme_test.sh BINARY [PAGE]     by default, the README and the pages that are listed at the end
#
# A block fenced as `sh` is run. If the next block is fenced as `text`, the commands must print exactly that, on
# standard output and error together. Otherwise each of them must succeed. A block fenced as `bash` is not run, because
# it needs root, a server or files of the reader's own. The README and the tutorial may have no such block.
#
# Each page gets a home folder of its own and a new gateway, which stands for one on 127.0.0.1:1414.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
(($# == 1)) || page=$(realpath "$2")
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"
unset XDG_STATE_HOME PSGATE_USER PSGATE_PASSWORD PSGATE_NATS

# By the port that the page shows: the free one that stands for it, and the gateway that has that.
declare -A real_port gateway

# split PAGE FOLDER: writes each block of commands to LINE.sh, and the output that it promises to LINE.txt.
split() {
  awk -v folder="$2" '
    /^```/ && inside { inside = 0; next }
    /^```/ {
      inside = 1
      file = $0 == "```text" && block ? block ".txt" : "/dev/null"
      block = $0 == "```sh" ? sprintf("%s/%04d", folder, NR) : ""
      if (block) file = block ".sh"
      next
    }
    inside { print >file }' "$1"
}

# Hides what differs from run to run: dates, times, ids and trailing blanks, and the demo's free port and log, which
# another thread writes.
mask() {
  sed -E 's/[0-9]{4}-[0-9]{2}-[0-9]{2}/DATE/g; s/[0-9]{2}[:.][0-9]{2}[:.][0-9]{2}(\.[0-9]+)?/TIME/g
          s/[0-9A-Fa-f]{48}/ID/g; s/ +$//
          s/(DEMO is listening on 127.0.0.1:)[0-9]+/\1PORT/; /Z info (quiescing|stopped)$/d'
}

with_real_ports() {
  local shown script=
  for shown in "${!real_port[@]}"; do script+="s/(127\.0\.0\.1[:(])$shown\b/\1${real_port[$shown]}/g;"; done
  sed -E "$script"
}

as_shown() {
  local shown script="s|$HOME|/home/you|g;"
  for shown in "${!real_port[@]}"; do script+="s/(127\.0\.0\.1[:(])${real_port[$shown]}\b/\1$shown/g;"; done
  sed -E "$script"
}

# shown_port ADDRESS: the page's own port, which with_real_ports may have replaced.
shown_port() { as_shown <<<"$1" | sed 's/.*://'; }

# Stands for `psgate serve` in a terminal of its own. It prints the log up to the line that says that the gateway
# listens, and leaves it running. An earlier gateway on the same port is stopped first, as the reader is told to do.
serve_aside() {
  local listen=1414 http='' options=() log
  while (($# > 0)); do
    case $1 in
      --listen) listen=$(shown_port "$2") && shift ;;
      --http) http=$(shown_port "$2") && options+=(--http 127.0.0.1:0) && shift ;;
      *) options+=("$1") ;;
    esac
    shift
  done
  if [[ -v gateway[$listen] ]]; then
    kill "${gateway[$listen]}"
    wait "${gateway[$listen]}" || echo "the earlier gateway ended with status $?"
  fi
  log=$(mktemp -p "$work")
  "$psgate" serve --listen 127.0.0.1:0 "${options[@]}" >"$log" 2>&1 &
  gateway[$listen]=$!
  await "$log" 'is listening' "${gateway[$listen]}" 2>&3
  real_port[$listen]=$(sed -n 's/.*listening on 127.0.0.1:\([0-9]*\).*/\1/p' "$log")
  [[ -z $http ]] || real_port[$http]=$(sed -n 's|.*console is at http://127.0.0.1:\([0-9]*\).*|\1|p' "$log")
  export MQSERVER="SYSTEM.DEF.SVRCONN/TCP/127.0.0.1(${real_port[1414]})"
  sed '/is listening/q' "$log"
}

# The commands that the pages name. These skip the build, and the tests of which this is one.
psgate() {
  if [[ $1 == serve ]]; then serve_aside "${@:2}"; else timeout 60 "$psgate" "$@"; fi
}
build/psgate() { psgate "$@"; }
scripts/run() {
  (($# > 0)) || set -- serve --http 127.0.0.1:8414
  psgate "$@"
}
scripts/test() { [[ -x $root/scripts/test ]]; }

# run BLOCK: runs all of its commands in this shell, so that a page's variables last, and counts those that fail.
run() {
  set +e
  trap 'failures=$((failures + 1))' ERR
  eval "$(with_real_ports <"$1")"
  trap - ERR
  set -e
}

# check PAGE: prints each fault, and fails if there is one.
check() (
  trap 'jobs -p | xargs -r kill; wait' EXIT
  exec 3>&2
  blocks=$(mktemp -d -p "$work") faults=0
  HOME=$blocks/home
  mkdir "$HOME" && cd "$HOME" || exit
  split "$1" "$blocks"
  compgen -G "$blocks/*.sh" >/dev/null || fail "$1 has no commands"
  serve_aside --data "$blocks/data" >/dev/null
  for block in "$blocks"/*.sh; do
    place=$1:$((10#$(basename "$block" .sh))) failures=0
    run "$block" </dev/null >"$blocks/output" 2>&1
    if [[ -f ${block%.sh}.txt ]]; then
      # A page may show a command that fails. It is judged by what it prints.
      diff -u --label "$place shows" --label 'but its commands print' \
        <(mask <"${block%.sh}.txt") <(as_shown <"$blocks/output" | mask) || faults=$((faults + 1))
    elif ((failures > 0)); then
      echo "$place has a command that fails: $(cat "$blocks/output")"
      faults=$((faults + 1))
    fi
  done
  ((faults == 0))
)

# passes PAGE. Bash would count no failures in a check that was itself the condition of an `if` or `||`.
passes() { "$root/tests/cli/readme_test.sh" "$psgate" "$1"; }

# refuses SED-SCRIPT REPORT: the check must fail, with that report, on a README that was spoilt so.
refuses() {
  sed "$1" "$root/README.md" >spoilt.md
  ! passes spoilt.md >report 2>&1 || fail "a README that was spoilt by $1 passes"
  grep -q "$2" report || fail "the report does not say '$2': $(cat report)"
}

if (($# > 1)); then
  check "$page"
  exit
fi

! grep -n '^```\(bash\|shell\|console\)' "$root/README.md" "$root/docs/tutorial.md" || fail 'these would not be run'
refuses 's/^りんご 120円$/なし 95円/' 'but its commands print'
refuses 's/--retain/--retian/; s/--count 1/--timeout 0/' 'but its commands print'
refuses 's|^scripts/run demo|scripts/run dmeo|' 'has a command that fails'

pages=("$root/README.md")
for page in tutorial administering assessing commands console daily-tools dumps events filters inspecting \
  links mediations message-channels metatopics migrate running security store \
  transactions troubleshooting; do
  pages+=("$root/docs/$page.md")
done
wrong=()
for page in "${pages[@]}"; do passes "$page" || wrong+=("$page"); done
((${#wrong[@]} == 0)) || fail "these pages do not show what their commands do: ${wrong[*]}"
