add_subdirectory(minkowski)
add_subdirectory(pulsar)
add_subdirectory(subtraction)
