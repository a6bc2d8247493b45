# Sourced by scripts that run under `set -e`, so that the first step to fail ends them.

# step COMMAND...: says how long it took.
step() {
  local began=$SECONDS
  "$@"
  echo "step: $* passed in $((SECONDS - began)) s" >&2
}

# side_by_side COMMAND...: each is a single word. The first to fail stops the others.
side_by_side() (
  local command status statuses
  exec {statuses}<> <(:)
  trap 'for job in $(jobs -pr); do kill -- -$job 2>/dev/null || true; done; wait' EXIT
  trap 'exit 130' INT TERM
  set -m # Each gets a process group, so that it can be stopped with all that it started.
  for command; do
    (trap 'echo $? >&$statuses' EXIT; "$command") </dev/null &
  done
  set +m
  for command; do
    read -r -u $statuses status
    ((status == 0)) || { echo "step: stopping the others; ignore their SIGTERM failures" >&2 && exit "$status"; }
  done
)
