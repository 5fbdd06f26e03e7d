# shellcheck shell=bash
# Sets `root` and `build`, and defines build_targets. REPRISE_BUILD_DIR moves the build; REPRISE_CMAKE_ARGS adds
# options for CMake, such as -DREPRISE_CUDA=OFF.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${REPRISE_BUILD_DIR:-$root/build}
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

# CUDA's installer does not put nvcc on the PATH.
PATH=$PATH:/usr/local/cuda/bin

# shellcheck disable=SC2034 # For scripts/sanitize and scripts/fuzz.
sanitizer_flags='-g1 -w -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'

# build_targets ON|OFF TARGET...: the first argument says whether the tests are needed. Talks on standard error.
build_targets() {
  local options
  read -ra options <<<"${REPRISE_CMAKE_ARGS:-}"
  if [[ ! -f $build/CMakeCache.txt ]]; then
    command -v ninja >/dev/null && options+=(-G Ninja)
    options+=("-DREPRISE_TESTS=$1")
  elif [[ $1 == ON ]]; then
    options+=(-DREPRISE_TESTS=ON)
  fi
  shift
  cmake -S "$root" -B "$build" --log-level=NOTICE "${options[@]}"
  cmake --build "$build" --parallel "$(nproc)" --target "$@"
} >&2
