# A project of your own. It finds an installed reprise, or with -DREPRISE_GIT=URL fetches and builds one.
cmake_minimum_required(VERSION 3.25)
project(my_study LANGUAGES CXX)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER AND (REPRISE_CUDA OR NOT DEFINED REPRISE_CUDA))
  enable_language(CUDA)
endif()

if(REPRISE_GIT)
  include(FetchContent)
  FetchContent_Declare(reprise GIT_REPOSITORY ${REPRISE_GIT} GIT_TAG HEAD)
  FetchContent_MakeAvailable(reprise)
elseif(NOT TARGET reprise::main)
  find_package(reprise REQUIRED)
endif()

# All of reprise's commands, with one more variant, and one more workload and its paper.
reprise_add_program(my-reprise SOURCES two_halves.cpp transpose.cpp PAPERS transpose.json)

# The tuned code alone.
add_executable(library-calls library_calls.cpp)
target_link_libraries(library-calls PRIVATE reprise::minkowski reprise::pcasift reprise::pulsar reprise::subtraction)

if(REPRISE_HAVE_CUDA)
  target_sources(my-reprise PRIVATE four_pixels.cu)
  add_executable(simulation simulation.cu)
  target_link_libraries(simulation PRIVATE reprise::minkowski)
endif()
