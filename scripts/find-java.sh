# Sourced by the project's scripts. `find_java TOOL` exports a JAVA_HOME of version 25 or later
# that has bin/TOOL (java to run, javac to build), or says how to get one and exits.

java_fits() {
  local line
  [[ -x $1/bin/$2 && -r $1/release ]] || return 1
  while IFS= read -r line; do
    if [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]]; then
      ((BASH_REMATCH[1] >= 25))
      return
    fi
  done <"$1/release"
  return 1
}

find_java() {
  local home on_path
  for home in "${JAVA_HOME:-}" /usr/lib/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    ~/.sdkman/candidates/java/* ~/.jdks/* "${CONDA_PREFIX:-}/lib/jvm" \
    {,~}/Library/Java/JavaVirtualMachines/*/Contents/Home /opt/homebrew/opt/openjdk*/libexec/*/Contents/Home; do
    if java_fits "$home" "$1"; then
      export JAVA_HOME=$home
      return
    fi
  done
  if on_path=$(command -v "$1") && home=$(readlink -f "$on_path") && java_fits "${home%/bin/*}" "$1"; then
    export JAVA_HOME=${home%/bin/*}
    return
  fi
  echo "tailfold needs JDK 25 or later and found none. Install one (from https://adoptium.net, with your" >&2
  echo "package manager, or with 'conda install -c conda-forge openjdk=25') and set JAVA_HOME to its folder." >&2
  exit 1
}
