reprise_add_field(minkowski
  WORKLOADS analysis/workload.hpp diffusion/workload.hpp
  SOURCES
    analyses.cpp device_analysis.cu library.cpp parameters.cpp preview.cpp
    model/functionals.cpp cpu/fast.cpp cpu/plain.cpp
    gpu/fast_binmap.cu gpu/fast_patterns.cu gpu/overlapped.cu gpu/poster_binmap.cu gpu/poster_patterns.cu gpu/step.cu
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
target_link_libraries(reprise_minkowski PRIVATE reprise_simd $<BUILD_INTERFACE:Eigen3::Eigen>)
# A fused multiply-add rounds differently, and a voxel near the threshold could then change sides.
set_source_files_properties(gpu/step.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
