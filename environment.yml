# Everything that building and testing needs, for a user without root. docs/installing.md shows its use.
name: reprise
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=13
  - gcc=13
  - cmake
  - ninja
  - pkg-config
  - benchmark
  - cfitsio
  - cli11
  - eigen=3
  - fftw
  - fmt
  - libboost-headers
  - libhwloc
  - libhwy
  - libjpeg-turbo
  - libpng
  - libtiff
  - nlohmann_json
  - vega-cli
  - xxhash
  - zlib
  # For the tests.
  - gmock
  - gtest
  - jsonschema
