# Sourced by scripts that run under `set -e`, so that the first step to fail ends them.

# step COMMAND...: says how long it took.
step() {
  local began=$SECONDS
  "$@"
  echo "step: $* passed in $((SECONDS - began)) s" >&2
}

# side_by_side ONE OTHER: two commands, each a single word. The first to fail stops the other.
side_by_side() (
  set -m # Each gets a process group, so that it can be stopped with all that it started.
  trap 'for job in $(jobs -pr); do kill -- -$job; done; wait' EXIT
  trap 'exit 130' INT
  local one other ended
  "$1" </dev/null &
  one=$!
  "$2" </dev/null &
  other=$!
  set +m
  wait -n -p ended "$one" "$other"
  wait "$((ended == one ? other : one))"
)
