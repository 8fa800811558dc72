#!/usr/bin/env bash
# What the shell tests share. Each takes the binary as its argument, and runs in a scratch folder.
psgate=$(realpath "$1")
work=$(mktemp -d)
cd "$work" || exit
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT
unset MQSERVER
host=127.0.0.1

fail() {
  echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
  exit 1
}

# await FILE PATTERN [WRITER]: gives up at once if the writer, by default the server, has ended.
await() {
  local ended=false
  for _ in {1..3000}; do
    kill -0 "${3:-$server}" 2>/dev/null || ended=true # Asked first, so that the file is then whole.
    grep -qs -- "$2" "$1" && return
    "$ended" && break
    sleep 0.01
  done
  fail "no '$2' in: $(cat "$1")"
}

# expect STATUS PATTERN ARGS...: psgate exits so, and writes the pattern.
expect() {
  local status=0
  "$psgate" "${@:3}" >output 2>&1 || status=$?
  if [[ $status != "$1" ]] || ! grep -q -- "$2" output; then fail "status $status and: $(cat output)"; fi
}

# flip TEXT: changes a byte of the store where it last holds that text.
flip() {
  printf '!' | dd of=data/store.sqlite bs=1 conv=notrunc status=none \
    seek="$(grep -abo "$1" data/store.sqlite | sed -n '$s/:.*//p')"
}

serve() {
  rm -f log
  "$psgate" serve --listen "$host:0" --data data "$@" 2>log &
  server=$!
  await log listening
  port=$(sed -n "s/.*listening on $host:\([0-9]*\).*/\1/p" log)
  export MQSERVER="APPS/TCP/$host($port)"
}

stop() {
  kill "$server"
  wait "$server"
}
