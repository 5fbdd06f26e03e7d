# The package `reprise`: the extension _core, which binds the four libraries, and the Python files in reprise/.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 2.12 CONFIG REQUIRED)

set(sources array.cpp calls.cpp minkowski.cpp module.cpp pcasift.cpp pulsar.cpp subtraction.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(nanobind-static PRIVATE -w)
reprise_unity(_core bindings ${sources})
target_compile_definitions(_core PRIVATE REPRISE_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE reprise::minkowski reprise::pcasift reprise::pulsar reprise::subtraction)
# Our copy of CUDA's runtime must not be taken for that of CuPy or PyTorch, or theirs for ours.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  # The libraries may be those of a conda environment, where the loader does not look by itself.
  set_target_properties(_core PROPERTIES INSTALL_RPATH "" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS _core LIBRARY DESTINATION reprise)
  return()
endif()

# With this folder of the build on PYTHONPATH, the package works without being installed.
set(package ${CMAKE_CURRENT_BINARY_DIR}/reprise)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/reprise reprise/*.py reprise/*.pyi reprise/py.typed)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/reprise/${file} ${package}/${file} SYMBOLIC)
endforeach()

if(REPRISE_TESTS)
  add_test(NAME Python.Module COMMAND ${Python_EXECUTABLE} -B -m pytest -q WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(Python.Module PROPERTIES TIMEOUT 900
    ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};REPRISE_PROGRAM=$<TARGET_FILE:reprise>")
endif()
