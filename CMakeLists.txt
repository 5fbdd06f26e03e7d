cmake_minimum_required(VERSION 3.25)
project(reprise VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Reruns published GPU speedups, and verifies every answer")

option(REPRISE_CUDA "Build the CUDA variants if a toolkit is found" ON)
option(REPRISE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(REPRISE_WERROR "Treat warnings as errors" OFF)

include(cmake/toolchain.cmake)
include(cmake/linked_libraries.cmake)
include(cmake/build_dependencies.cmake)
include(cmake/unity.cmake)
include(cmake/fields.cmake)
include(cmake/program.cmake)

add_subdirectory(support)
add_subdirectory(harness/device)
add_subdirectory(harness)
add_subdirectory(datasets)
add_subdirectory(variants)
add_subdirectory(reports)
add_subdirectory(cli)

add_custom_target(check-layers ALL
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake
  COMMENT "Checking the direction of includes")

if(REPRISE_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
