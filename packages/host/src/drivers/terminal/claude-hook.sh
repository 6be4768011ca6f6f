# Claude Code runs this for each hook event of a terminal run, which is often, so it starts no Node. It adds the event
# to the run's output. With "wait" it then waits for a decision, while Claude also asks in its terminal: the first
# answer counts.
output=$1 post=$2
key=hook-$$
[ "$3" != wait ] || key=$key-$(date +%s)

# dd makes it one write, so that the frames of hooks that run together don't mix.
{
  printf '{"kind":"claude","key":"%s","pid":%s,' "$key" "${CLAUDE_PID:-null}"
  tail -c +2
  echo
} | dd ibs=65536 obs=16777216 2>/dev/null >>"$output"

[ "$3" = wait ] || exit 0
while [ -d "$post" ] && [ ! -e "$post/$key.json" ]; do sleep 0.1; done
cat "$post/$key.json" && rm "$post/$key.json"
