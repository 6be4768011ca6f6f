# One run's wrapper. It lets the agent outlive agentd: it keeps the agent's stdin open and records how it ended.
#
# sh reads this text from its stdin, in the run's folder, and then waits. agentd releases it by sending a call
# of `supervise`, so no secret passes through argv or a file, and a spare that loses its agentd just exits.
#
# Descriptors: 3 is the FIFO's write end, 4 its read end, 6 the file `pid`, and 7 the way to the agent's shell.

mkfifo -m 600 in go || exit
exec 5<>in 3>in 4<in 5>&-
held=1

# `&` has SIGINT and SIGQUIT ignored, which all descendants would inherit. bash undoes that, but dash needs `env`.
become_sh() {
  trap - INT QUIT
  exec $TORPOR_RESET_SIGNALS /bin/sh "$@"
}

# The process that will be the agent waits too, so a wake pays neither for a fork nor for `env`.
become_sh -s torpor-wrapper <go 3>&- >>out 2>>err &
pid=$!
exec 7>go
trap 'exec 7>&-; wait' EXIT

# The read end is opened first, because the kernel drops a FIFO's contents with its last holder.
end_input() {
  [ -z "$held" ] || { held=; exec 4<in 3>&-; }
}

# Runs the shell text in `agent`, and beside it each function named in the arguments.
supervise() {
  trap 'signalled=1' HUP INT PIPE TERM
  trap 'signalled=1; end_input' USR1
  # This file exists before the agent does, so its absence proves that the agent never ran.
  exec 0</dev/null 6>pid
  printf '%s\n' "$agent" >&7
  exec 7>&-
  unset agent
  # With no reader but the agent, a write fails if it has closed its stdin.
  [ -z "$held" ] || exec 4<&-
  pids=$pid
  for sidecar do
    "$sidecar" 3>&- 4<&- 6>&- >>err 2>&1 &
    pids="$pids $!"
  done
  echo "$pids" >&6
  echo "$pids"
  exec >/dev/null 6>&-

  while signalled=; wait "$pid"; code=$?; [ -n "$signalled" ] && [ "$code" -gt 128 ]; do :; done
  trap '' HUP INT PIPE TERM USR1
  end_input
  # Written in place, so that a full disk takes it too.
  echo "$code" 1<>status
  wc -c <&4 >unread
  exit
}
