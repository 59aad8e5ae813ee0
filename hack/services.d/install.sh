# shellcheck shell=bash
# Installs what is missing. Everything but Debian's packages goes to the cache.

PATH=$PATH:/usr/sbin

# need COMMAND:DEBIAN_PACKAGE... installs the packages of the missing commands.
need() {
  local pair missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for pair; do
    command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then as_root=(sudo "${as_root[@]}"); fi
  say "installing ${missing[*]}"
  {
    "${as_root[@]}" apt-get update -qq &&
      "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}"
  } >/dev/null || die "could not install ${missing[*]}; install them and try again"
}

# cached DIR COMMAND... has the command fill DIR, given as its last argument,
# unless an earlier run got to the end.
cached() {
  [[ -e $1/.complete ]] || locked "$cache" fill_cache "$@"
}

fill_cache() {
  local dir=$1
  [[ ! -e $dir/.complete ]] || return 0
  say "preparing $dir"
  rm -rf "$dir"
  "${@:2}" "$dir" >"$cache/install.log" 2>&1 || {
    tail -n 20 "$cache/install.log" >&2
    die "could not prepare $dir"
  }
  touch "$dir/.complete"
}

# versioned NAME FILE prints a cache directory that changes when the file does.
versioned() {
  echo "$cache/$1-$(cksum <"$parts/$2" | cut -d' ' -f1)"
}

maven() {
  need mvn:maven
  mvn --batch-mode --quiet -Daether.connector.basic.threads=16 "$@"
}

copy_dependencies() {
  maven --file "$parts/$1" dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$2"
}

copy_artifact() {
  maven dependency:copy -Dartifact="$1" -DoutputDirectory="$2"
}

fetch() {
  local artifact dir jars=()
  (($#)) || die "fetch needs GROUP:ARTIFACT:VERSION"
  for artifact; do
    [[ $artifact =~ ^[A-Za-z0-9_.-]+(:[A-Za-z0-9_.-]+){2,4}$ ]] || die "$artifact is not GROUP:ARTIFACT:VERSION"
    dir=$cache/jars/${artifact//:/_}
    cached "$dir" copy_artifact "$artifact"
    jars+=("$dir"/*.jar)
  done
  (IFS=: && echo "${jars[*]}")
}

build_loopback() {
  need cc:build-essential
  mkdir -p "$1" && cc -O2 -Wall -shared -fPIC -o "$1/loopback.so" "$parts/loopback.c" -ldl
}

# install_java readies what all the Java services share: Hadoop's jars, its
# configuration and the launchers.
install_java() {
  [[ -z ${java_home-} ]] || return 0
  need javac:default-jdk-headless lzop:lzop curl:curl
  # Hadoop does not run on the newest Javas, so 17 is preferred to the default.
  java_home=$(compgen -G '/usr/lib/jvm/java-17-openjdk-*/bin/javac' || readlink -f "$(command -v javac)")
  java_home=${java_home%%/bin/javac*}
  hadoop_lib=$(versioned hadoop maven/hadoop.xml)
  hbase_lib=$(versioned hbase maven/hbase.xml)
  class_archive=$hadoop_lib-classes-$(cksum <"$java_home/release" | cut -d' ' -f1)
  cached "$hadoop_lib" copy_dependencies maven/hadoop.xml

  local name loopback tools=$state/hadoop/share/hadoop/tools/lib
  loopback=$(versioned loopback loopback.c)
  cached "$loopback" build_loopback
  # HDFS wants these on its class path, but their pages are in no jar.
  mkdir -p "$tools" "$state"/conf/{hadoop,secure}/webapps/{hdfs,datanode}
  ln -sf "$loopback/loopback.so" "$state/"
  ln -sf "$hadoop_lib"/hadoop-streaming-*.jar "$tools/"
  ln -sfn ../bin "$state/hadoop/bin"
  render bin "$state/bin"
  for name in hdfs mapred yarn; do ln -sf hadoop "$state/bin/$name"; done
  render conf/java "$state/conf/java"
  render conf/hadoop "$state/conf/hadoop"
}
