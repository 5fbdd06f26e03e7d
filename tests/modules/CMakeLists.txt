# .ci/installs builds this against an install.
cmake_minimum_required(VERSION 3.25)
project(modules LANGUAGES CXX)
find_package(reprise REQUIRED)

add_executable(program program.cpp)
foreach(name first second)
  add_library(${name} SHARED module.cpp)
  target_compile_definitions(${name} PRIVATE MODULE_FUNCTION=${name})
  target_link_libraries(${name} PUBLIC reprise::minkowski reprise::pcasift reprise::pulsar reprise::subtraction)
  target_link_libraries(program PRIVATE ${name})
endforeach()
