# Result files and statistics: all that reports/ may use.
add_library(reprise_results STATIC
  results/case.cpp results/checked_json.cpp results/consistency.cpp results/counters.cpp results/floor.cpp results/json.cpp results/machine_record.cpp
  results/result_file.cpp results/statistics.cpp results/stored_names.cpp results/sweeps.cpp)
target_link_libraries(reprise_results PUBLIC reprise_support nlohmann_json::nlohmann_json PRIVATE $<BUILD_INTERFACE:Boost::headers>)
target_compile_options(reprise_results PRIVATE ${REPRISE_UNTIMED_FLAGS})

# The variant API: all that a workload or a variant needs.
add_library(reprise_harness STATIC checks.cpp digest.cpp registry.cpp registry_checks.cpp split.cpp)
target_link_libraries(reprise_harness PUBLIC reprise_device reprise_results PRIVATE PkgConfig::xxhash)

set(revision ${CMAKE_CURRENT_BINARY_DIR}/revision.cpp)
add_custom_target(reprise_revision BYPRODUCTS ${revision} COMMENT "Reading the commit"
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION} -DOUTPUT=${revision}
          -P ${PROJECT_SOURCE_DIR}/cmake/write_revision.cmake)
string(TOUPPER ${CMAKE_BUILD_TYPE} config)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}} -fno-math-errno -fno-trapping-math" cxx_flags)
string(STRIP "${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${config}} -lineinfo" cuda_flags)
configure_file(run/toolchain.cpp.in toolchain.cpp @ONLY)

set(sustain_sources board.cpp command_files.cpp command_load.cpp deadline.cpp flight_search.cpp job_tally.cpp
  node_figures.cpp node_limit.cpp round.cpp solution_judge.cpp stream.cpp sustain.cpp variant_load.cpp)
list(TRANSFORM sustain_sources PREPEND run/sustain/)
set(program_sources job_runner.cpp manifest.cpp measure_program.cpp posed_problem.cpp process.cpp process_tree.cpp)
list(TRANSFORM program_sources PREPEND run/program/)
list(APPEND program_sources soundness/program_checks.cpp)

# What verifies, times and profiles the variants, and describes the machine.
add_library(reprise_runner STATIC
  batch/journal.cpp batch/workers.cpp
  machine/counters.cpp machine/energy.cpp machine/host_ceilings.cpp machine/machine.cpp machine/placement.cpp
  machine/topology.cpp
  profile/ncu_table.cpp profile/profile.cpp
  run/child_process.cpp run/measure.cpp run/plan.cpp run/problem.cpp run/result_store.cpp run/runner.cpp run/sampler.cpp
  run/signals.cpp run/verified_runs.cpp run/worker.cpp
  ${sustain_sources} ${program_sources}
  soundness/output_probe.cpp soundness/processor_checks.cpp soundness/run_record.cpp soundness/stage_checks.cpp
  soundness/time_checks.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/toolchain.cpp ${revision})
add_dependencies(reprise_runner reprise_revision)
target_link_libraries(reprise_runner PUBLIC reprise_harness PRIVATE benchmark::benchmark PkgConfig::hwloc reprise_simd
  $<BUILD_INTERFACE:Boost::headers>)

reprise_unity(reprise_results results results/case.cpp results/checked_json.cpp results/floor.cpp results/json.cpp results/machine_record.cpp
  results/consistency.cpp results/counters.cpp results/result_file.cpp results/stored_names.cpp results/sweeps.cpp)
reprise_unity(reprise_harness variant_api checks.cpp digest.cpp registry.cpp registry_checks.cpp split.cpp)
reprise_unity(reprise_runner batch batch/journal.cpp batch/workers.cpp)
reprise_unity(reprise_runner sustain ${sustain_sources})
reprise_unity(reprise_runner programs ${program_sources})
reprise_unity(reprise_runner measuring machine/counters.cpp machine/energy.cpp machine/placement.cpp
  machine/topology.cpp run/measure.cpp run/sampler.cpp run/verified_runs.cpp soundness/output_probe.cpp
  soundness/run_record.cpp)
reprise_unity(reprise_runner runner machine/machine.cpp profile/profile.cpp run/child_process.cpp run/plan.cpp
  run/problem.cpp run/result_store.cpp run/runner.cpp run/signals.cpp run/worker.cpp soundness/processor_checks.cpp
  soundness/stage_checks.cpp soundness/time_checks.cpp)
set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/unity_runner.cpp ${CMAKE_CURRENT_BINARY_DIR}/unity_programs.cpp
  APPEND PROPERTY COMPILE_OPTIONS "${REPRISE_UNTIMED_FLAGS}")
