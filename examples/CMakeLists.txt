# As a user's project would have it. Within reprise's own build, the target exists already.
cmake_minimum_required(VERSION 3.25)
if(NOT TARGET reprise::minkowski)
  project(simulation LANGUAGES CXX CUDA)
  add_subdirectory(.. reprise EXCLUDE_FROM_ALL)
endif()

add_executable(reprise-example simulation.cu)
target_link_libraries(reprise-example PRIVATE reprise::minkowski)
