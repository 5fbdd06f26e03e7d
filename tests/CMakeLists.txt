find_package(GTest REQUIRED)
include(GoogleTest)

# The real program, around a toy workload whose variants are broken on purpose.
reprise_add_program(reprise-faulty SOURCES faulty/cpu_variants.cpp faulty/workload.cpp)
if(REPRISE_HAVE_CUDA)
  target_sources(reprise-faulty PRIVATE faulty/gpu_variants.cu)
endif()

add_executable(reprise-tests
  support/program.cpp
  datasets/fits_test.cpp datasets/generator_test.cpp datasets/photograph_test.cpp datasets/positions_test.cpp
  harness/command_line_test.cpp harness/examples_test.cpp harness/faults_test.cpp harness/limits_test.cpp
  harness/node_test.cpp harness/profile_test.cpp harness/properties_test.cpp harness/results_test.cpp
  harness/soundness_test.cpp
  minkowski/command_test.cpp minkowski/model_test.cpp minkowski/reference_test.cpp minkowski/variants_test.cpp
  pcasift/command_test.cpp pcasift/model_test.cpp pcasift/reference_test.cpp pcasift/variants_test.cpp
  pulsar/command_test.cpp pulsar/files_test.cpp pulsar/model_test.cpp pulsar/reference_test.cpp
  pulsar/search_test.cpp pulsar/sums_test.cpp
  reports/acceptance_test.cpp reports/comparison_test.cpp reports/formats_test.cpp reports/reproduction_test.cpp
  subtraction/commands_test.cpp subtraction/model_test.cpp subtraction/reference_test.cpp
  subtraction/variants_test.cpp)
if(REPRISE_HAVE_CUDA)
  target_sources(reprise-tests PRIVATE minkowski/device_test.cpp subtraction/gpu_memory_test.cpp)
  add_dependencies(reprise-tests simulation)
  target_link_options(simulation PRIVATE LINKER:--disable-new-dtags)
  install(TARGETS simulation DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
endif()
target_link_libraries(reprise-tests PRIVATE reprise_fields reprise::papers reprise_runner reprise_simd PkgConfig::cfitsio PkgConfig::tiff
  PkgConfig::png PkgConfig::jpeg GTest::gmock GTest::gtest_main)
target_compile_options(reprise-tests PRIVATE ${REPRISE_UNTIMED_FLAGS})
set_source_files_properties(support/program.cpp PROPERTIES COMPILE_DEFINITIONS REPRISE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_dependencies(reprise-tests reprise reprise-faulty my-reprise library-calls)
foreach(program reprise-tests library-calls)
  target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
endforeach()
install(TARGETS reprise-tests reprise-faulty my-reprise library-calls DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)

# Stands in for a profiler.
if(NVTX_INCLUDE_DIR)
  add_library(nvtx-log MODULE support/nvtx_log.cpp)
  target_include_directories(nvtx-log SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
  set_target_properties(nvtx-log PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(reprise-tests nvtx-log)
  install(TARGETS nvtx-log DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
endif()
gtest_discover_tests(reprise-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)

find_program(JSONSCHEMA jsonschema HINTS /usr/bin REQUIRED)
add_test(NAME Schema.HoldsForRealOutput
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DJSONSCHEMA=${JSONSCHEMA}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/harness/schema_test.cmake)

# Every build compiles the fuzzer's entry, and scripts/fuzz links it.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer")
  add_executable(reprise-fuzz fuzz/parsers.cpp ${PROJECT_SOURCE_DIR}/variants/pcasift/tool/key_file.cpp)
  target_link_options(reprise-fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(reprise-fuzz OBJECT fuzz/parsers.cpp)
endif()
target_link_libraries(reprise-fuzz PRIVATE reprise_datasets reprise_reports)
target_compile_options(reprise-fuzz PRIVATE ${REPRISE_UNTIMED_FLAGS})

# Compiled here for the warnings and the linter; .ci/installs links them.
add_library(reprise-modules OBJECT modules/module.cpp modules/program.cpp)
target_compile_definitions(reprise-modules PRIVATE MODULE_FUNCTION=first)
target_link_libraries(reprise-modules PRIVATE reprise_support)
