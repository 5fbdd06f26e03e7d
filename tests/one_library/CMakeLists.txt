# .ci/installs builds this against an install, with the libraries hidden that reprise::minkowski does not need.
cmake_minimum_required(VERSION 3.25)
project(one_library LANGUAGES CXX)
find_package(reprise REQUIRED COMPONENTS minkowski)

add_executable(program program.cpp)
target_link_libraries(program PRIVATE reprise::minkowski)
