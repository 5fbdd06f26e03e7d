cmake_minimum_required(VERSION 3.25)
project(reprise VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Reruns published GPU speedups, and verifies every answer")

option(REPRISE_CUDA "Build the CUDA variants if a toolkit is found" ON)
option(REPRISE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(REPRISE_PYTHON "Build the Python module, in python/ of the build folder" OFF)
option(REPRISE_WERROR "Treat warnings as errors" OFF)

# pip builds a wheel through scikit-build-core, which sets SKBUILD. A wheel holds only the libraries.
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  set(REPRISE_LIBRARIES_ONLY ON)
  set(REPRISE_PYTHON ON)
endif()

include(cmake/toolchain.cmake)
include(cmake/linked_libraries.cmake)
include(cmake/build_dependencies.cmake)
include(cmake/unity.cmake)
include(cmake/fields.cmake)
include(cmake/program.cmake)

if(REPRISE_TESTS)
  enable_testing()
endif()
add_subdirectory(support)
add_subdirectory(harness/device)
add_subdirectory(datasets)
add_subdirectory(variants)
if(REPRISE_PYTHON)
  add_subdirectory(python)
endif()
if(REPRISE_LIBRARIES_ONLY)
  return()
endif()

add_subdirectory(harness)
add_subdirectory(reports)
add_subdirectory(cli)

add_custom_target(check-layers ALL
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake
  COMMENT "Checking the direction of includes")

if(REPRISE_TESTS)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
