# Result files and statistics: all that reports/ may use.
add_library(reprise_results STATIC
  results/case.cpp results/case_json.cpp results/parameters.cpp results/result_file.cpp results/statistics.cpp)
target_link_libraries(reprise_results PUBLIC reprise_support nlohmann_json::nlohmann_json PRIVATE Boost::headers)
target_compile_options(reprise_results PRIVATE ${REPRISE_UNTIMED_FLAGS})

set(revision ${CMAKE_CURRENT_BINARY_DIR}/revision.cpp)
add_custom_target(reprise_revision BYPRODUCTS ${revision} COMMENT "Reading the commit"
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION} -DOUTPUT=${revision}
          -P ${PROJECT_SOURCE_DIR}/cmake/write_revision.cmake)
string(TOUPPER ${CMAKE_BUILD_TYPE} config)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}} -fno-math-errno -fno-trapping-math" cxx_flags)
string(STRIP "${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${config}} -lineinfo" cuda_flags)
configure_file(toolchain.cpp.in toolchain.cpp @ONLY)

add_library(reprise_harness STATIC
  checks.cpp child_process.cpp digest.cpp measure.cpp plan.cpp registry.cpp runner.cpp sampler.cpp split.cpp
  stages.cpp sustain.cpp worker.cpp
  machine/counters.cpp machine/energy.cpp
  machine/host_ceilings.cpp machine/machine.cpp machine/nvml.cpp machine/topology.cpp
  ${revision} ${CMAKE_CURRENT_BINARY_DIR}/toolchain.cpp)
add_dependencies(reprise_harness reprise_revision)
target_link_libraries(reprise_harness
  PUBLIC reprise_results OpenMP::OpenMP_CXX
  PRIVATE benchmark::benchmark reprise_simd PkgConfig::hwloc PkgConfig::xxhash ${CMAKE_DL_LIBS})
set_source_files_properties(runner.cpp sustain.cpp worker.cpp machine/machine.cpp
  PROPERTIES COMPILE_OPTIONS ${REPRISE_UNTIMED_FLAGS})

if(REPRISE_HAVE_CUDA)
  target_sources(reprise_harness PRIVATE cuda/ceilings.cu cuda/error.cpp
    cuda/gpu.cpp cuda/graph.cpp cuda/memory.cpp cuda/stream.cpp)
  target_link_libraries(reprise_harness PUBLIC CUDA::cudart_static)
else()
  target_sources(reprise_harness PRIVATE no_gpu.cpp)
endif()
