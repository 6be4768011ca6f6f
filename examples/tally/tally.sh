#!/usr/bin/env bash
# Adds up the numbers that it is sent. The total is its session, which Torpor hands back at every wake.
total=
field() { sed -n "s/.*\"$1\":\"\([^\"]*\)\".*/\1/p" <<<"$frame"; }

while IFS= read -r frame; do
  if [[ -z $total ]]; then
    total=$(field session)
    total=${total:-0}
    echo "{\"kind\":\"session\",\"session\":\"$total\"}"
    echo '{"v":1,"kind":"ready","ok":true}'
  elif [[ $(field text) =~ ^(-?)([0-9]{1,15})$ ]]; then
    total=$((total + ${BASH_REMATCH[1]}10#${BASH_REMATCH[2]}))
    echo "{\"kind\":\"session\",\"session\":\"$total\"}"
    echo "{\"output\":\"$AGENT_PERSIST_KEY: $total\"}"
  else
    echo '{"ok":false,"error":"Send a whole number, as in: torpor send tally/coffees 2"}'
  fi
done
