#!/usr/bin/env bash
# cuda_test.sh NAME ROOT CMAKE GENERATOR MAKE_PROGRAM: runs test_NAME on ROOT/cmake/, on a make-believe host whose only
# programs are the stand-ins. The variables that those read describe the host.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$2 cmake=$3 generator=$4 make_program=$5
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin" "$work/system"
ln -s /bin/sh "$work/system/c++"
ln -s "$(command -v uname)" "$work/bin"
project=alone

has() { for program in "$@"; do ln -s "$here/stand_ins/$program" "$work/bin"; done; }
start_afresh() { rm -rf "$work/build"; }
fail() { printf '%s\nCMake said:\n%s\n' "$1" "$said" >&2 && exit 1; }

# configure [VARIABLE=VALUE | -DOPTION]...: sets `said`, and `outcome` to the architectures, "none" or "error".
configure() {
  local word variables=() options=()
  for word in "$@"; do
    if [[ $word == -* ]]; then options+=("$word"); else variables+=("$word"); fi
  done
  outcome=error
  if said=$(env -i PATH="$work/bin" CXX="$work/system/c++" CMAKE_TOOLCHAIN_FILE="$here/stand_ins/toolchain.cmake" \
    "${variables[@]}" "$cmake" -S "$here/$project" -B "$work/build" -G "$generator" \
    -DCMAKE_MAKE_PROGRAM="$make_program" -DROOT="$root" --log-level=NOTICE "${options[@]}" 2>&1 >/dev/null); then
    outcome=$(<"$work/build/outcome")
  fi
}

# expect OUTCOME [TEXT...]: CMake said one line that has every TEXT, or nothing if there is no TEXT.
expect() {
  [[ $outcome == "$1" ]] || fail "Expected $1, but got $outcome."
  (($# > 1)) || [[ -z $said ]] || fail "Expected silence."
  # CMake wraps the text of an error.
  [[ $outcome != error ]] || said=$(tr -s '\n ' ' ' <<<"$said")
  [[ $said != *$'\n'* ]] || fail "Expected one line."
  for text in "${@:2}"; do [[ $said == *"$text"* ]] || fail "Expected '$text'."; done
}

test_V100WithCuda13() {
  has nvcc nvidia-smi
  configure RELEASE=13.0 GPUS=7.0
  expect none 'capability 7.0 is left out' 'CUDA 13.0 no longer' 'looks again'
  configure RELEASE=12.4 GPUS=7.0
  expect 70
}

test_NewerGpuRunsPtx() {
  has nvcc nvidia-smi
  configure RELEASE=12.4 GPUS='12.0\n10.0'
  expect 90-virtual 'architectures 90-virtual' '12.0 is newer than CUDA 12.4' '10.0 is newer'
  start_afresh
  configure RELEASE=12.4 GPUS='12.0\n9.0'
  expect 90 'PTX for 90'
}

test_MixOfGpus() {
  has nvcc nvidia-smi
  configure RELEASE=13.0 GPUS='10.0\n6.1\n8.0\n8.0\n7.0\n[N/A]'
  expect '80;100' 'architectures 80, 100' '6.1 is left out, as reprise needs 7.0' '7.0 is left out' 'N/A'
  # The choice is kept, so that a run on the login node does not rebuild everything.
  configure RELEASE=13.0 GPUS=
  expect '80;100'
}

test_GpuBelowTheMinimum() {
  has nvcc nvidia-smi
  configure RELEASE=12.4 GPUS=6.0
  expect none '6.0 is left out, as reprise needs 7.0' CMAKE_CUDA_ARCHITECTURES
}

test_NvidiaSmiGivesNoAnswer() {
  has nvcc
  configure RELEASE=13.0
  expect 90
  has nvidia-smi
  configure RELEASE=13.0 SMI_STATUS=18 GPUS='Failed to initialize NVML: Driver/library version mismatch\nNVML library version: 580.95'
  expect 90 'architectures 90' 'version mismatch'
  configure RELEASE=13.0 GPUS='[N/A]'
  expect 90 'N/A'
  configure RELEASE=13.0 SMI_STATUS=9 GPUS='NVIDIA-SMI has failed; [it could not reach the driver'
  expect 90 'has failed'
  # A guess is not kept.
  configure RELEASE=13.0 GPUS=8.0
  expect 80
}

test_DriverVersionIsNoArchitecture() {
  has nvcc nvidia-smi
  configure RELEASE=13.0 SMI_STATUS=18 GPUS='NVML library version: 580.95'
  expect 90 580.95
}

test_MendsTheCacheOfAnEarlierRelease() {
  has nvcc nvidia-smi
  printf '%s\n' 'set(CMAKE_CUDA_ARCHITECTURES 5809 CACHE STRING "GPU architectures to compile for")' \
    'set(CMAKE_CUDA_COMPILER NOTFOUND CACHE FILEPATH "")' >"$work/cache.cmake"
  configure RELEASE=13.0 GPUS=8.6 "-C$work/cache.cmake"
  expect 86
}

test_Cuda11() {
  has nvcc
  configure RELEASE=11.8
  expect none 'is from CUDA 11.8' 'needs 12' 'looks again'
  configure RELEASE=12.4
  expect 90
}

test_HostCompilerIsRejected() {
  has nvcc
  configure RELEASE=12.4 REJECTS_GCC=1
  expect none '"unsupported GNU version! gcc versions later than 13 are not supported!"' CUDAHOSTCXX
  ln -s /bin/sh "$work/bin/g++-12"
  configure RELEASE=12.4 REJECTS_GCC=1 CUDAHOSTCXX="$work/bin/g++-12"
  expect 90
}

test_BrokenToolkit() {
  has nvcc
  configure RELEASE=12.4 BROKEN_TOOLKIT=1
  expect none 'cannot use the toolkit'
  configure RELEASE=12.4 CUDACXX=/missing/nvcc
  expect none '/missing/nvcc does not run' 'looks again'
  configure RELEASE=12.4 -DCMAKE_CUDA_COMPILER=/missing/nvcc
  expect none '/missing/nvcc does not run' 'new folder'
}

test_UsesTheNvccThatItTried() {
  has nvcc
  ln -s /bin/false "$work/system/nvcc"
  configure RELEASE=13.0
  expect 90
  grep -qx "CMAKE_CUDA_COMPILER:[A-Z]*=$work/bin/nvcc" "$work/build/CMakeCache.txt" || fail "Expected the nvcc of the PATH."
}

test_LooksAgainForNvcc() {
  configure -DREPRISE_CUDA=OFF
  expect none
  configure -DREPRISE_CUDA=ON
  expect none 'no nvcc was found' 'module load cuda'
  has nvcc
  configure RELEASE=13.0
  expect 90
}

test_LooksAgainWhenFetched() {
  project=enclosing
  configure
  expect none 'no nvcc was found'
  has nvcc
  configure RELEASE=13.0
  expect 90
}

test_EnclosingProjectCachedItsFailure() {
  project=enclosing
  has nvcc
  configure RELEASE=13.0 -DCMAKE_CUDA_COMPILER=NOTFOUND
  expect none 'enclosing project' 'looks again'
  configure RELEASE=13.0
  expect 90
}

test_EnclosingProjectHasNvccsDefault() {
  project=enclosing
  has nvcc nvidia-smi
  configure RELEASE=12.4 GPUS=8.0
  expect 80
  start_afresh
  configure RELEASE=13.0 GPUS=8.0 CUDAARCHS=75
  expect 75
  configure RELEASE=13.0 GPUS=8.0
  expect 75
}

test_RequestThatCannotBeMet() {
  has nvcc
  configure RELEASE=12.4 CUDAARCHS=61-real
  expect error 'CUDAARCHS asks for 61-real, but reprise needs compute capability 7.0'
  configure RELEASE=12.4 '-DCMAKE_CUDA_ARCHITECTURES=60;80'
  expect error 'CMAKE_CUDA_ARCHITECTURES asks for 60, but reprise needs compute capability 7.0' 'Choose from 70, 72, 75'
  configure RELEASE=12.4 -DCMAKE_CUDA_ARCHITECTURES=120
  expect error '120, which CUDA 12.4 does not support'
  configure RELEASE=12.4 -DCMAKE_CUDA_ARCHITECTURES=9.0
  expect error "'9.0', which is not an architecture"
  configure RELEASE=12.4 '-DCMAKE_CUDA_ARCHITECTURES=70-real;75-virtual;90a'
  expect '70-real;75-virtual;90a'
}

test_KeywordsHoldToTheMinimum() {
  has nvcc nvidia-smi
  configure RELEASE=12.4 CUDAARCHS=all-major
  expect '70-real;75-real;80-real;90'
  configure RELEASE=12.4 -DCMAKE_CUDA_ARCHITECTURES=all
  expect '70-real;72-real;75-real;80-real;86-real;87-real;89-real;90'
  configure RELEASE=12.4 GPUS='6.1\n8.6' -DCMAKE_CUDA_ARCHITECTURES=native
  expect 86 '6.1 is left out'
  configure RELEASE=13.0 -DCMAKE_CUDA_ARCHITECTURES=all-major
  expect '75-real;80-real;90-real;100-real;110-real;120'
}

"test_$1"
