# shellcheck shell=bash
# What the project needs, as Debian 12 packages, and how to get it. The CUDA toolkit is optional and not among them.

# shellcheck disable=SC2034 # The scripts that source this file use the lists.
{
  build_packages=(g++ cmake ninja-build pkg-config ccache git libbenchmark-dev libboost-dev libbz2-dev libcfitsio-dev
    libcli11-dev libeigen3-dev libexif-dev libfftw3-dev libfmt-dev libhwloc-dev libhwy-dev libjpeg-dev
    libjs-vega libpng-dev libpugixml-dev libtiff-dev libwebp-dev libxxhash-dev nlohmann-json3-dev zlib1g-dev)
  test_packages=(libgtest-dev libgmock-dev python3-dev python3-jsonschema python3-venv)
  # For the tests of the formats that other programs read, which are skipped without them.
  format_packages=(chromium fonts-dejavu-core libbenchmark-tools libxml2-utils python3-scipy texlive-latex-base)
  ci_packages=(iproute2 jq mariadb-client-core mariadb-server-core munge qemu-user slurm-wlm slurmdbd)
  arm64_packages=(g++-aarch64-linux-gnu qemu-user)
  package_packages=(dpkg-dev file)
  fuzz_packages=(clang-22 libclang-rt-22-dev libomp-22-dev)
  lint_packages=(clang-format-19 clang-tidy-22 eslint libomp-22-dev python3-venv shellcheck)
}

# Installs those of the named packages that are missing. Where it cannot, it names them and carries on, since they
# may be there by other means; CMake stops at any that is not.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if command -v apt-get >/dev/null && { "${as_root[@]}" apt-get update -qq || true; } &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      -o DPkg::Lock::Timeout=900 "${missing[@]}"; then
    return 0
  fi
  echo "Could not install with apt. If the build stops, install these or their equivalents: ${missing[*]}"
} >&2
