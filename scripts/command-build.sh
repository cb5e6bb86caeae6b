# Sourced by the launcher. `build_if_stale` sets `lib` to a folder with the jars of the sources under `root`.
# Each build gets a folder of its own, so that it disturbs no command that is running.

builds=$root/target/launcher

# A folder's time changes when a file in it is removed, so folders count as sources.
build_is_fresh() {
  [[ -f $builds/current/java-home && $(<"$builds/current/java-home") == "$JAVA_HOME" ]] &&
    [[ -z $(find "$root"/scripts/{launch.sh,jvm.options} "$root"/pom.xml "$root"/*/pom.xml "$root"/*/src/main \
      "$JAVA_HOME/release" -newer "$builds/current/java-home" -print -quit) ]]
}

# package FOLDER ARGUMENT...: builds the jars with Maven. After a failure it removes the folder, which has the log.
package() {
  local options=${MAVEN_OPTS:-}
  # .mvn/jvm.config names a collector too.
  if user_may_choose_collector; then options="-XX:-UseSerialGC $options"; fi
  if ! (cd "$root" && MAVEN_OPTS=$options ./mvnw --batch-mode --quiet -Dquick "${@:2}" package) >"$1/build.log" 2>&1; then
    cat "$1/build.log" >&2
    rm -r "$1"
    return 1
  fi
}

build() {
  local folder previous old jars
  if [[ -t 2 ]]; then echo "Building Tailfold..." >&2; fi
  folder=$(mktemp -d "$builds/build.XXXXXX")
  chmod a+rx "$folder"
  # Written first, so that a source saved during the build is newer.
  echo "$JAVA_HOME" >"$folder/java-home"
  if ! package "$folder"; then
    echo "tailfold: the build failed" >&2
    exit 1
  fi
  IFS=: read -ra jars <<<"$(<"$root/cli/target/classpath")"
  cp "$root/cli/target/tailfold-cli.jar" "${jars[@]}" "$folder"
  record_startup "$folder" "$folder/startup.aot"

  previous=$(readlink "$builds/current" || true)
  ln -sfn "${folder##*/}" "$builds/current"
  for old in "$builds"/build.*; do
    if [[ $old != "$folder" && $old != "$builds/$previous" ]]; then rm -rf "$old"; fi
  done
}

# Spark's jars are links into Maven's repository, which may have been emptied.
spark_is_built() {
  local jar
  for jar in "$lib"/spark/{tailfold-spark.jar,jars/*}; do
    [[ -f $jar ]] || return 1
  done
}

# The module goes into the build's folder, and so is replaced with it.
build_spark() {
  local folder=$lib/spark.part jars
  echo "Building Tailfold's Spark module; the first time, Maven fetches Spark's jars..." >&2
  rm -rf "$folder" "$lib/spark"
  mkdir -p "$folder/jars"
  if ! package "$folder" -Pspark --projects=spark --also-make; then
    echo "tailfold: the Spark module's build failed. It needs Spark's jars from Maven Central; see docs/installing.md" >&2
    exit 1
  fi
  IFS=: read -ra jars <<<"$(<"$root/spark/target/classpath")"
  ln -s "${jars[@]}" "$folder/jars"
  cp "$root/spark/target/tailfold-spark.jar" "$folder"
  mv "$folder" "$lib/spark"
}

# unless TEST BUILD: one command at a time builds, and those that waited test again.
unless() {
  if ! "$1"; then
    mkdir -p "$builds"
    (
      # macOS has Perl, and no flock. The lock outlives either, since it is on this shell's descriptor.
      if command -v flock >/dev/null; then
        flock 9
      else
        perl -MFcntl=:flock -e 'flock(STDOUT, LOCK_EX) or die "tailfold: cannot lock the build: $!\n"' >&9
      fi
      if ! "$1"; then "$2"; fi
    ) 9>"$builds/lock" </dev/null
  fi
}

build_if_stale() {
  unless build_is_fresh build
  lib=$builds/$(readlink "$builds/current")
}

build_spark_if_missing() {
  unless spark_is_built build_spark
}
