# Starts as examples/ does, and then adds reprise as FetchContent would.
cmake_minimum_required(VERSION 3.25)
project(enclosing CXX)
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER AND (REPRISE_CUDA OR NOT DEFINED REPRISE_CUDA))
  enable_language(CUDA)
endif()

add_subdirectory(../alone reprise)
if(REPRISE_HAVE_CUDA AND NOT CMAKE_CUDA_COMPILER_LOADED)
  message(FATAL_ERROR "REPRISE_HAVE_CUDA is on, but this project cannot compile CUDA")
endif()
