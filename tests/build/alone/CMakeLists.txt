# reprise's choice of compilers and nothing else. Writes the architectures, or "none", to the file `outcome`.
cmake_minimum_required(VERSION 3.25)
project(alone CXX)
option(REPRISE_CUDA "" ON)
include(${ROOT}/cmake/toolchain.cmake)

set(outcome none)
if(REPRISE_HAVE_CUDA)
  set(outcome "${CMAKE_CUDA_ARCHITECTURES}")
endif()
file(WRITE ${CMAKE_BINARY_DIR}/outcome "${outcome}")

# As examples/ does when it is built with the tests.
include(CheckLanguage)
check_language(CUDA)
