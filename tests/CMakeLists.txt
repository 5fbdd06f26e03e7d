find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(build)

# The real program, around a toy workload whose variants are broken on purpose.
reprise_add_program(reprise-faulty SOURCES faulty/batch_variants.cpp faulty/cpu_variants.cpp faulty/shortcuts.cpp faulty/workload.cpp)
if(REPRISE_HAVE_CUDA)
  target_sources(reprise-faulty PRIVATE faulty/gpu_census.cu faulty/gpu_shortcuts.cu faulty/gpu_variants.cu)
endif()

# And with the extensions that the manual describes.
reprise_add_program(reprise-extended SOURCES extending/hooks.cpp extending/own_variants.cpp)
foreach(mistake "MISSPELT;metrcis" "WRONG_SIGNATURE;(conver|initialize)" "NOT_PASSED;pass the workload's hooks"
                "ONLY_ANOTHER_PASSED;pass the workload's hooks")
  list(POP_FRONT mistake name)
  add_test(NAME Hooks.AreRefusedWhen_${name}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${name} -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
            ${CMAKE_CURRENT_SOURCE_DIR}/extending/hooks.cpp)
  set_tests_properties(Hooks.AreRefusedWhen_${name} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*${mistake}")
endforeach()

add_executable(global-objects libraries/global_objects.cpp)
target_link_libraries(global-objects PRIVATE reprise::minkowski reprise::pcasift)

add_executable(reprise-tests
  support/program.cpp
  datasets/fits_test.cpp datasets/generator_test.cpp datasets/photograph_test.cpp datasets/positions_test.cpp
  datasets/appearance_test.cpp datasets/slice_folder_test.cpp datasets/tiff_stack_test.cpp datasets/volume_test.cpp
  harness/command_line_test.cpp harness/examples_test.cpp harness/faults_test.cpp harness/limits_test.cpp
  harness/node_test.cpp harness/nsight_test.cpp harness/profile_test.cpp harness/properties_test.cpp harness/results_test.cpp
  harness/placement_test.cpp harness/registry_checks_test.cpp harness/soundness_test.cpp
  harness/multiprocessors_test.cpp harness/reproduce_test.cpp harness/stored_results_test.cpp
  harness/long_runs_test.cpp harness/outputs_test.cpp harness/program_files_test.cpp harness/sustain_test.cpp
  extending/extending_test.cpp libraries/arrays_test.cpp libraries/library_test.cpp
  batch/commands_test.cpp batch/workers_test.cpp
  minkowski/curve_test.cpp minkowski/command_test.cpp minkowski/model_test.cpp minkowski/reference_test.cpp minkowski/variants_test.cpp
  pcasift/command_test.cpp pcasift/matching_test.cpp
  pcasift/model_test.cpp pcasift/reference_test.cpp pcasift/variants_test.cpp
  peers/hotpants_test.cpp peers/morpholibj_test.cpp peers/opencv_test.cpp peers/presto_test.cpp
  pulsar/command_test.cpp pulsar/files_test.cpp pulsar/model_test.cpp pulsar/reference_test.cpp
  pulsar/cleaning_stage_test.cpp pulsar/placement_test.cpp pulsar/streaming_test.cpp
  pulsar/cleaning_test.cpp pulsar/psrfits_test.cpp pulsar/search_test.cpp pulsar/sifting_test.cpp pulsar/sums_test.cpp
  reports/acceptance_test.cpp reports/comparison_test.cpp reports/formats_test.cpp reports/reproduction_test.cpp
  reports/explanations_test.cpp reports/papers_test.cpp reports/programs_test.cpp reports/stored_runs_test.cpp
  reports/history_test.cpp reports/regressions_test.cpp reports/roofline_test.cpp reports/uncertainty_test.cpp
  reports/delivery_test.cpp reports/tender_test.cpp reports/trust_test.cpp reports/verdicts_test.cpp
  subtraction/commands_test.cpp subtraction/delivered_test.cpp subtraction/judgement_test.cpp
  subtraction/cosmic_rays_test.cpp subtraction/hard_fields_test.cpp subtraction/model_test.cpp
  subtraction/placement_test.cpp subtraction/reference_test.cpp subtraction/scans_test.cpp subtraction/variants_test.cpp)
if(REPRISE_HAVE_CUDA)
  target_sources(reprise-tests PRIVATE libraries/current_gpu_test.cpp libraries/gpu_arrays_test.cpp minkowski/device_test.cpp
    subtraction/gpu_memory_test.cpp)
  add_dependencies(reprise-tests simulation)
  target_link_options(simulation PRIVATE LINKER:--disable-new-dtags)
  install(TARGETS simulation DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
endif()
target_link_libraries(reprise-tests PRIVATE reprise_fields reprise::papers reprise_runner reprise_simd PkgConfig::cfitsio PkgConfig::tiff
  PkgConfig::png PkgConfig::jpeg PkgConfig::webp BZip2::BZip2 ZLIB::ZLIB GTest::gmock GTest::gtest_main)
target_compile_options(reprise-tests PRIVATE ${REPRISE_UNTIMED_FLAGS})
foreach(folder batch datasets harness libraries minkowski pcasift peers pulsar reports subtraction)
  file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*_test.cpp)
  reprise_unity(reprise-tests ${folder} ${files})
endforeach()
set_source_files_properties(support/program.cpp PROPERTIES COMPILE_DEFINITIONS REPRISE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_dependencies(reprise-tests reprise reprise-faulty reprise-extended my-reprise library-calls global-objects)
foreach(program reprise-tests library-calls global-objects)
  target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
endforeach()
install(TARGETS reprise-tests reprise-faulty reprise-extended my-reprise library-calls global-objects DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
# The files that the tests read, for a bundle, which runs without the checkout.
install(DIRECTORY ../examples ../results DESTINATION share/reprise-tests COMPONENT tests EXCLUDE_FROM_ALL)
install(DIRECTORY harness peers reports DESTINATION share/reprise-tests/tests COMPONENT tests EXCLUDE_FROM_ALL PATTERN *.?pp EXCLUDE)
install(PROGRAMS ../scripts/gpu-check DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)

# Stands in for a profiler.
if(NVTX_INCLUDE_DIR)
  add_library(nvtx-log MODULE support/nvtx_log.cpp)
  target_include_directories(nvtx-log SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
  set_target_properties(nvtx-log PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(reprise-tests nvtx-log)
  install(TARGETS nvtx-log DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
endif()
set(test_timeout 300)
if(CMAKE_CROSSCOMPILING)
  set(test_timeout 3000)  # An emulator is about thirty times as slow.
endif()
gtest_discover_tests(reprise-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT ${test_timeout})

find_program(JSONSCHEMA jsonschema HINTS /usr/bin REQUIRED)
add_test(NAME Schema.HoldsForRealOutput
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DJSONSCHEMA=${JSONSCHEMA}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/harness/schema_test.cmake)

add_test(NAME Build.InstalledHeadersAreComplete
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/libraries/installed_headers_test.cmake)
add_test(NAME Build.UpwardIncludesAreRefused
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/layers
          -P ${CMAKE_CURRENT_SOURCE_DIR}/libraries/layers_test.cmake)

# Every build compiles the fuzzer's entry, and scripts/fuzz links it.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer")
  add_executable(reprise-fuzz fuzz/parsers.cpp ${PROJECT_SOURCE_DIR}/variants/pcasift/tool/key_file.cpp)
  target_link_options(reprise-fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(reprise-fuzz OBJECT fuzz/parsers.cpp)
endif()
target_link_libraries(reprise-fuzz PRIVATE reprise_formats reprise_reports)
target_compile_options(reprise-fuzz PRIVATE ${REPRISE_UNTIMED_FLAGS})

# Compiled here for the warnings and the linter; .ci/installs links them.
add_library(reprise-modules OBJECT modules/module.cpp modules/program.cpp one_library/program.cpp)
target_compile_definitions(reprise-modules PRIVATE MODULE_FUNCTION=first)
target_link_libraries(reprise-modules PRIVATE reprise_support)
