# shellcheck shell=bash
# Starts, watches and ends servers by their recorded process ids.

# ours PID tells whether the process belongs to this instance. Every server has
# the state directory in its arguments, so an id that was reused does not pass.
ours() {
  [[ $1 =~ ^[0-9]+$ ]] && grep -qaF "$state/" "/proc/$1/cmdline" 2>/dev/null
}

pid_of() { cat "$state/run/$1.pid" 2>/dev/null || true; }

# running NAME... tells whether all the named servers are alive.
running() {
  local name
  for name; do ours "$(pid_of "$name")" || return 1; done
}

# listening PORT_NAME... tells whether all the ports accept connections.
listening() {
  local name
  for name; do (: <>"/dev/tcp/127.0.0.1/${port[$name]}") 2>/dev/null || return 1; done
}

# spawn NAME COMMAND... starts a server that outlives this script, and that
# listens on the port of the same name.
spawn() {
  local name=$1
  shift
  ! listening "$name" || die "port ${port[$name]}, meant for $name, is taken; set RIFFLE_SERVICES_PORT to move all ports"
  mkdir -p "$state/run" "$state/log"
  (cd "$state" && exec setsid "$@") </dev/null >>"$state/log/$name.log" 2>&1 9>&- &
  echo $! >"$state/run/$name.pid"
  until ours $! || ! kill -0 $! 2>/dev/null; do sleep 0.01; done
}

# end_group PID kills a session leader of ours with its children. Nothing is
# worth a clean shutdown, since the data goes too.
end_group() {
  ours "$1" || return 0
  kill -KILL -- "-$1" 2>/dev/null || true
  # Its ports are free only when the last of its threads has gone.
  while [[ $(find "/proc/$1/task" -mindepth 1 -maxdepth 1 2>/dev/null | wc -l) -gt 1 ]] || ours "$1"; do
    sleep 0.05
  done
}

# discard SERVICE NAME... ends the service's servers and deletes its data.
discard() {
  local name
  for name in "${@:2}"; do
    end_group "$(pid_of "$name")"
    rm -f "$state/run/$name.pid" "$state/log/$name.log"
  done
  rm -rf "${state:?}/data/$1"
}

# A service is ready once its first start has been seen through. One that was
# interrupted before that, or has lost a server since, is started afresh.
mark_ready() { touch "$state/data/$1/ready"; }
intact() { [[ -e $state/data/$1/ready ]] && running "${@:2}"; }

# await NAME COMMAND... repeats the command until it succeeds, and gives up
# with the server's log if that ends or takes too long.
await() {
  local name=$1 deadline=$((SECONDS + 300))
  shift
  until "$@" >/dev/null 2>&1; do
    if ! running "$name" || ((SECONDS > deadline)); then
      tail -n 30 "$state/log/$name.log" | cut -c-300 >&2
      die "$name did not come up; its log is $state/log/$name.log"
    fi
    sleep 0.2
  done
}

# prepare NAME COMMAND... runs a step of a server's setup, quietly unless it fails.
prepare() {
  local log=$state/log/$1.log
  mkdir -p "$state/log"
  "${@:2}" >>"$log" 2>&1 || {
    tail -n 30 "$log" | cut -c-300 >&2
    die "could not set up $1; its log is $log"
  }
}
