reprise_add_field(minkowski
  LIBRARY
    model/functionals.cpp model/sweep.cpp cpu/fast.cpp cpu/sweep_steps.cpp
    engine/cpu_steps.cpp engine/pipeline.cpp engine/settings.cpp engine/whole_volume.cpp
    library/array_analysis.cpp library/volume_analyser.cpp
  LIBRARY_CUDA
    gpu/fast_binmap.cu gpu/fast_patterns.cu gpu/overlapped.cpp gpu/steps.cpp gpu/sweep_steps.cu engine/gpu_steps.cpp
    library/device_analysis.cpp
  TOOL
    io/scale.cpp tool/measure_file.cpp tool/settings.cpp
  WORKLOADS
    common/checks.cpp common/parameters.cpp common/preview.cpp published/plain.cpp
    analysis/variants.cpp analysis/workload.cpp curve/variants.cpp curve/workload.cpp
    diffusion/cpu_tuned.cpp diffusion/variants.cpp diffusion/workload.cpp
    common/functional_files.cpp diffusion/program_files.cpp
  WORKLOADS_CUDA
    published/naive_patterns.cu published/poster_binmap.cu published/poster_patterns.cu
    analysis/poster_steps.cpp
    diffusion/cuda_cfht.cpp diffusion/cuda_hfht.cpp diffusion/cuda_tuned.cpp diffusion/step.cu
)
target_link_libraries(reprise_minkowski PRIVATE reprise_simd $<BUILD_INTERFACE:Eigen3::Eigen>)
# A fused multiply-add rounds differently, and a voxel near the threshold could then change sides.
set_source_files_properties(diffusion/step.cu PROPERTIES COMPILE_OPTIONS --fmad=false)

reprise_unity(reprise_minkowski engine engine/cpu_steps.cpp engine/gpu_steps.cpp engine/pipeline.cpp engine/settings.cpp
  gpu/overlapped.cpp gpu/steps.cpp model/sweep.cpp engine/whole_volume.cpp library/array_analysis.cpp
  library/volume_analyser.cpp)
reprise_unity(reprise_minkowski_tool tool io/scale.cpp tool/measure_file.cpp tool/settings.cpp)
reprise_unity(reprise_minkowski_workloads workloads common/functional_files.cpp diffusion/program_files.cpp
  common/checks.cpp common/parameters.cpp common/preview.cpp
  analysis/poster_steps.cpp analysis/variants.cpp analysis/workload.cpp curve/variants.cpp curve/workload.cpp
  diffusion/cuda_cfht.cpp diffusion/cuda_hfht.cpp
  diffusion/cuda_tuned.cpp diffusion/variants.cpp diffusion/workload.cpp)
reprise_unity(reprise_minkowski_workloads published published/naive_patterns.cu published/poster_binmap.cu
  published/poster_patterns.cu)
