# Compilers and flags. Every variant, the serial baseline included, is built with the same ones.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The archives may end up in a user's shared library, such as a Python module.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Where a bundle keeps its libraries.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/reprise")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE})
endif()

include(${CMAKE_CURRENT_LIST_DIR}/cuda.cmake)

add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
# The two maths flags change no result. They let loops with square roots and comparisons vectorise.
set(REPRISE_MATHS_FLAGS -fno-math-errno -fno-trapping-math)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${REPRISE_MATHS_FLAGS}>")
# Otherwise position-independent code may not inline its own functions.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-semantic-interposition>")
if(REPRISE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()

# For code that is never timed and is mostly third-party templates: it halves the build.
set(REPRISE_UNTIMED_FLAGS "$<$<CONFIG:Release>:-O1>")
