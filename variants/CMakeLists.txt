add_subdirectory(minkowski)
add_subdirectory(subtraction)
