add_subdirectory(minkowski)
add_subdirectory(pcasift)
add_subdirectory(pulsar)
add_subdirectory(subtraction)
