if(REPRISE_HAVE_CUDA)
  add_executable(reprise-example simulation.cu)
  target_link_libraries(reprise-example PRIVATE reprise::minkowski)
endif()
