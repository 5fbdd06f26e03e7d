# shellcheck shell=bash
# Sets `root` and `build`, and defines the functions below. REPRISE_BUILD_DIR moves the build; REPRISE_CMAKE_ARGS adds
# options for CMake, such as -DREPRISE_CUDA=OFF.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${REPRISE_BUILD_DIR:-$root/build}
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

# CUDA's installer does not put nvcc on the PATH.
PATH=$PATH:/usr/local/cuda/bin

# shellcheck disable=SC2034 # For scripts/sanitize and scripts/fuzz.
sanitizer_flags='-g1 -w -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'

# install_python_tools: sets `python_tools` to a virtual environment that has python/requirements-dev.txt, since Debian 12
# has no ruff or nanobind. It fails if there is no Python, or if pip cannot get them.
install_python_tools() {
  python_tools=${XDG_CACHE_HOME:-$HOME/.cache}/reprise-python-tools
  local wanted=$root/python/requirements-dev.txt
  if ! cmp -s "$wanted" "$python_tools/installed.txt"; then
    { [[ -x $python_tools/bin/pip ]] || python3 -m venv --clear "$python_tools"; } &&
      "$python_tools/bin/pip" install --quiet --disable-pip-version-check --requirement "$wanted" &&
      cp "$wanted" "$python_tools/installed.txt"
  fi
} >&2

# configure_build ON|OFF: the argument says whether the tests are needed. CMake runs every time, so that it finds a CUDA
# toolkit that was missing before. Talks on standard error.
configure_build() {
  local options
  read -ra options <<<"${REPRISE_CMAKE_ARGS:-}"
  if [[ ! -f $build/CMakeCache.txt ]]; then
    command -v ninja >/dev/null && options+=(-G Ninja)
    options+=("-DREPRISE_TESTS=$1")
  elif [[ $1 == ON ]]; then
    options+=(-DREPRISE_TESTS=ON)
  fi
  cmake -S "$root" -B "$build" --log-level=NOTICE "${options[@]}"
} >&2

# build_targets ON|OFF TARGET...: configures as above, and builds.
build_targets() {
  configure_build "$1"
  cmake --build "$build" --parallel "$(nproc)" --target "${@:2}"
} >&2
