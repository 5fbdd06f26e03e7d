# Everything that building and testing needs, for a user without root. docs/installing.md shows its use.
name: reprise
channels: [conda-forge, nodefaults]
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - benchmark
  - cfitsio
  - cli11
  - eigen=3
  - fftw
  - fmt
  - libboost-devel
  - libhwloc
  - libhwy
  - libjpeg-turbo
  - libpng
  - libtiff
  - nlohmann_json
  - vega-cli
  - xxhash
  - zlib
  # pkg-config asks for these on behalf of hwloc and libtiff.
  - liblzma-devel
  - libxml2-devel
  # For the tests.
  - gmock
  - gtest
  - jsonschema
