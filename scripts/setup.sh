# shellcheck shell=bash
# Functions that install packages and build, shared by the scripts. Their logs go to stderr.

root_directory=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_directory=$root_directory/build
venv_directory=$root_directory/build/venv
conda_directory=$root_directory/build/conda

# list_packages apt|pip|conda JOB...: prints the package names for those jobs, one per line.
list_packages() {
  local manager=$1
  shift
  awk -v manager="$manager" -v jobs=" $* " \
    '$2 == manager && index(jobs, " " $1 " ") { for (i = 3; i <= NF; i++) print $i }' \
    "$root_directory/scripts/packages"
}

has_apt() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

run_as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_system_packages JOB...: a failure is not fatal, as the tools may be installed otherwise.
install_system_packages() {
  has_apt || return 0
  local installed name missing=()
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n')
  for name in $(list_packages apt "$@"); do
    [[ $'\n'$installed$'\n' == *$'\ninstalled '$name$'\n'* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  run_as_root apt-get update -qq || true
  run_as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" ||
    echo "Could not install ${missing[*]}; continuing without them."
} >&2 </dev/null

# install_python_packages JOB...
install_python_packages() {
  local names
  mapfile -t names < <(list_packages pip "$@")
  [[ -x $venv_directory/bin/pip ]] || python3 -m venv "$venv_directory" || fail_setup build "$@"
  "$venv_directory/bin/python" -m pip install --quiet --disable-pip-version-check "${names[@]}"
} >&2 </dev/null

# install_conda_packages JOB...: a failure is not fatal, as only Parquet needs these.
install_conda_packages() {
  local name prefix
  for name in $(list_packages conda "$@"); do
    prefix=$conda_directory/${name%%=*}
    [[ ! -d $prefix/lib ]] || continue
    command -v micromamba >/dev/null &&
      micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$name" ||
      echo "Could not install $name with micromamba; continuing without it."
  done
} >&2 </dev/null

# fail_setup JOB...: lists the system packages of those jobs, and exits.
fail_setup() {
  echo "Setup failed. It needs these Debian packages, or their equivalents:"
  list_packages apt "$@" | xargs | fold -s | sed 's/^/  /'
  exit 1
} >&2

# configure_build [CMAKE OPTION...]
configure_build() {
  if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$conda_directory/libduckdb-devel \
    cmake -S "$root_directory" -B "$build_directory" "$@"
} >&2 </dev/null

configure_with_tests() {
  configure_build -DCENTRIK_REQUIRE_TESTS=ON -DPython_EXECUTABLE="$venv_directory/bin/python" \
    -DCENTRIK_TEST_DUCKDB="$(compgen -G "$conda_directory/libduckdb/lib/libduckdb.*")" "$@" ||
    fail_setup build test
}

# run_with_test_caches COMMAND...: runs COMMAND with the driver caches that the tests fill.
run_with_test_caches() {
  CENTRIK_CACHE_DIR=off POCL_CACHE_DIR=$build_directory/cache/pocl MESA_SHADER_CACHE_DIR=$build_directory/cache/mesa "$@"
}

get_cpu_count() {
  getconf _NPROCESSORS_ONLN
}

# build_target TARGET
build_target() {
  cmake --build "$build_directory" --parallel "$(get_cpu_count)" --target "$1"
} >&2 </dev/null
