# Result files and statistics: all that reports/ may use.
add_library(reprise_results STATIC
  results/case.cpp results/case_json.cpp results/json_text.cpp results/parameters.cpp results/result_file.cpp
  results/statistics.cpp)
target_link_libraries(reprise_results PUBLIC reprise_support nlohmann_json::nlohmann_json PRIVATE $<BUILD_INTERFACE:Boost::headers>)
target_compile_options(reprise_results PRIVATE ${REPRISE_UNTIMED_FLAGS})

set(revision ${CMAKE_CURRENT_BINARY_DIR}/revision.cpp)
add_custom_target(reprise_revision BYPRODUCTS ${revision} COMMENT "Reading the commit"
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION} -DOUTPUT=${revision}
          -P ${PROJECT_SOURCE_DIR}/cmake/write_revision.cmake)
string(TOUPPER ${CMAKE_BUILD_TYPE} config)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}} -fno-math-errno -fno-trapping-math" cxx_flags)
string(STRIP "${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${config}} -lineinfo" cuda_flags)
configure_file(toolchain.cpp.in toolchain.cpp @ONLY)

# All that a variant needs.
add_library(reprise_harness STATIC
  checks.cpp digest.cpp nvtx.cpp registry.cpp solver.cpp split.cpp stages.cpp timeline.cpp
  machine/topology.cpp ${revision})
add_dependencies(reprise_harness reprise_revision)
target_link_libraries(reprise_harness PUBLIC reprise_results OpenMP::OpenMP_CXX PRIVATE PkgConfig::hwloc PkgConfig::xxhash ${CMAKE_DL_LIBS})
if(NVTX_INCLUDE_DIR)
  set_source_files_properties(nvtx.cpp PROPERTIES COMPILE_DEFINITIONS REPRISE_HAVE_NVTX)
  target_include_directories(reprise_harness SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
endif()
if(REPRISE_HAVE_CUDA)
  target_sources(reprise_harness PRIVATE cuda/ceilings.cu cuda/error.cpp cuda/gpu.cpp cuda/graph.cpp cuda/library.cpp
    cuda/memory.cpp cuda/probe.cu cuda/stream.cpp)
  set_source_files_properties(cuda/library.cpp PROPERTIES COMPILE_DEFINITIONS REPRISE_CUDA_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
  target_link_libraries(reprise_harness PUBLIC CUDA::cudart_static)
else()
  target_sources(reprise_harness PRIVATE no_gpu.cpp)
endif()

# What verifies, times and profiles them.
add_library(reprise_runner STATIC
  child_process.cpp measure.cpp plan.cpp profile.cpp runner.cpp sampler.cpp signals.cpp soundness.cpp sustain.cpp worker.cpp
  machine/counters.cpp machine/energy.cpp
  machine/host_ceilings.cpp machine/machine.cpp machine/nvml.cpp ${CMAKE_CURRENT_BINARY_DIR}/toolchain.cpp)
target_link_libraries(reprise_runner PUBLIC reprise_harness
  PRIVATE benchmark::benchmark reprise_simd ${CMAKE_DL_LIBS})
set_source_files_properties(profile.cpp runner.cpp sustain.cpp worker.cpp machine/machine.cpp
  PROPERTIES COMPILE_OPTIONS "${REPRISE_UNTIMED_FLAGS}")
