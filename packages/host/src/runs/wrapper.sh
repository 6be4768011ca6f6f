# One run's wrapper. It lets the agent outlive agentd: it keeps the agent's stdin open and records how it ended.
#
# sh reads this text from its stdin, in the run's folder, and then a call of `supervise`. The process that will be
# the agent is a second sh, which waits for its own text on descriptor 3. So a wake pays for no fork, no secret passes
# through argv or a file, and a spare that loses its agentd just exits.
#
# Descriptors from here on: 3 is the FIFO's write end, 4 its read end, 6 the file `pid`, and 7 the agent's text.

mkfifo -m 600 in || exit
exec 7<&3 5<>in 3>in 4<in 5>&-
held=1

# `&` has SIGINT and SIGQUIT ignored, which all descendants would inherit. bash undoes that, but dash needs `env`.
become_sh() {
  trap - INT QUIT
  exec $TORPOR_RESET_SIGNALS /bin/sh "$@"
}

become_sh -s torpor-wrapper <&7 3>&- 7<&- 6<>pid >>out 2>>err &
pid=$!
# With no reader but the agent, a write fails if it has closed its stdin.
exec 4<&- 7<&-
trap wait EXIT

# The read end is opened first, because the kernel drops a FIFO's contents with its last holder.
end_input() {
  [ -z "$held" ] || { held=; exec 4<in 3>&-; }
}

# Starts each function named in the arguments, prints the pids, and waits for the agent to end.
supervise() {
  trap 'signalled=1' HUP INT PIPE TERM
  trap 'signalled=1; end_input' USR1
  trap - EXIT
  exec 0</dev/null
  pids=$pid
  for sidecar do
    "$sidecar" 3>&- 4<&- >>err 2>&1 &
    pids="$pids $!"
  done
  echo "$pids"
  exec >/dev/null

  while signalled=; wait "$pid"; code=$?; [ -n "$signalled" ] && [ "$code" -gt 128 ]; do :; done
  trap '' HUP INT PIPE TERM USR1
  end_input
  # Written in place, so that a full disk takes it too.
  echo "$code" 1<>status
  wc -c <&4 >unread
  exit
}
