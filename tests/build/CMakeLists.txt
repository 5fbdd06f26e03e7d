# Each function test_NAME of cuda_test.sh is the test CudaChoice.NAME. They need neither a toolkit nor a GPU.
set(script ${CMAKE_CURRENT_SOURCE_DIR}/cuda_test.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
file(STRINGS ${script} functions REGEX "^test_[A-Za-z0-9]+\\(\\) {$")
foreach(function IN LISTS functions)
  string(REGEX REPLACE "^test_([A-Za-z0-9]+).*" "\\1" name "${function}")
  add_test(NAME CudaChoice.${name}
    COMMAND ${script} ${name} ${PROJECT_SOURCE_DIR} ${CMAKE_COMMAND} ${CMAKE_GENERATOR} ${CMAKE_MAKE_PROGRAM})
endforeach()
