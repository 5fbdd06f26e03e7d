cmake_minimum_required(VERSION 3.25)
project(reprise VERSION 0.1.0 LANGUAGES C CXX)

option(REPRISE_CUDA "Build the CUDA variants if a toolkit is found" ON)
option(REPRISE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(REPRISE_WERROR "Treat warnings as errors" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/fields.cmake)

add_subdirectory(support)
add_subdirectory(harness)
add_subdirectory(datasets)
add_subdirectory(variants)
add_subdirectory(reports)
add_subdirectory(cli)
if(REPRISE_HAVE_CUDA AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
endif()

add_custom_target(check-layers ALL
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake
  COMMENT "Checking the direction of includes")

if(REPRISE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
