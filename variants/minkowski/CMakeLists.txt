# The analysis alone, which a simulation can link.
add_library(reprise_minkowski_core STATIC model/functionals.cpp cpu/fast.cpp cpu/plain.cpp)
add_library(reprise::minkowski ALIAS reprise_minkowski_core)
target_include_directories(reprise_minkowski_core PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_features(reprise_minkowski_core PUBLIC cxx_std_20)
target_link_libraries(reprise_minkowski_core PRIVATE reprise_harness reprise_datasets reprise_simd Eigen3::Eigen)
if(REPRISE_HAVE_CUDA)
  target_sources(reprise_minkowski_core PRIVATE device_analysis.cu gpu/fast_binmap.cu gpu/fast_patterns.cu)
  target_link_libraries(reprise_minkowski_core PUBLIC CUDA::cudart_static)
  # As a flag, since CMake before 3.25.2 has no cuda_std_20.
  target_compile_options(reprise_minkowski_core INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
endif()

reprise_add_field(minkowski
  WORKLOADS analysis/workload.hpp diffusion/workload.hpp
  SOURCES
    analyses.cpp parameters.cpp preview.cpp
    gpu/poster_binmap.cu gpu/poster_patterns.cu gpu/step.cu
    tool/measure_file.cpp tool/settings.cpp

    analysis/workload.cpp
    analysis/serial.cpp
    analysis/openmp.cpp
    analysis/cuda_naive.cu
    analysis/cuda_shared.cu
    analysis/cuda_large_blocks.cu
    analysis/cuda_shared_2d.cu
    analysis/cuda_loop_swap.cu
    analysis/hybrid.cu
    analysis/cpu_tuned.cpp
    analysis/cuda_tuned.cu

    diffusion/workload.cpp
    diffusion/serial.cpp
    diffusion/openmp.cpp
    diffusion/cuda_hfht.cu
    diffusion/cuda_cfht.cu
    diffusion/cuda_streams.cu
    diffusion/cuda_fused.cu
    diffusion/cuda_fused_moments.cu
    diffusion/cpu_tuned.cpp
    diffusion/cuda_tuned.cu
)
target_link_libraries(reprise_minkowski PUBLIC reprise::minkowski)
# A fused multiply-add rounds differently, and a voxel near the threshold could then change sides.
set_source_files_properties(gpu/step.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
