# shellcheck shell=bash
# Where an instance keeps its files, which ports it uses, and its templates.

say() { echo "services: $*" >&2; }

die() {
  say "$@"
  exit 1
}

# Downloads are shared by every instance and survive `down`.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/riffle
user=$(id -un)

declare -A port

# lay_out INSTANCE sets $state and $port. The ports lie below the range that
# the kernel hands to clients, so a stray connection never holds one.
lay_out() {
  state=${XDG_STATE_HOME:-$HOME/.local/state}/riffle/$1
  local name next=$((${RIFFLE_SERVICES_PORT:-23000} + 100 * $1))
  for name in mariadb mysql8 \
    namenode namenode_web datanode datanode_ipc datanode_web \
    zookeeper master regionserver1 regionserver2 \
    resourcemanager resourcemanager_web scheduler tracker resourcemanager_admin \
    nodemanager nodemanager_web localizer shuffle history history_web history_admin \
    kdc secure_nn1 secure_nn1_web secure_nn2 secure_nn2_web secure_datanode; do
    port[$name]=$((next++))
  done
}

# render TEMPLATE_DIR TARGET_DIR copies files, filling in @host@, @port.NAME@
# and the variables named below.
render() {
  local file name text target
  mkdir -p "$2"
  for file in "$parts/$1"/*; do
    text=$(<"$file")
    text=${text//@host@/$HOSTNAME}
    for name in state user java_home hadoop_lib hbase_lib class_archive; do
      text=${text//@$name@/"${!name-}"}
    done
    for name in "${!port[@]}"; do text=${text//@port.$name@/${port[$name]}}; done
    # Replaced in one step, because a running program may be reading it.
    target=$2/${file##*/}
    printf '%s\n' "$text" >"$target.new"
    if [[ -x $file ]]; then chmod +x "$target.new"; fi
    mv "$target.new" "$target"
  done
}

# locked DIR COMMAND... runs the command while it alone holds DIR.
locked() {
  mkdir -p "$1"
  {
    flock 9
    "${@:2}"
  } 9>"$1/lock"
}
