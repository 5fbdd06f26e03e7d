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
  - bzip2
  - cfitsio
  - cli11
  - eigen=3
  - fftw
  - fmt
  - libboost-devel
  - libexif
  - libhwloc
  - libhwy
  - libjpeg-turbo
  - libpng
  - libtiff
  - libwebp-base
  - nlohmann_json
  - pugixml
  - vega-cli
  - xxhash
  - zlib
  # pkg-config asks for these on behalf of hwloc and libtiff.
  - liblzma-devel
  - libxml2-devel
  # For the Python module.
  - pip
  - python
  # For the tests.
  - gmock
  - gtest
  - jsonschema
