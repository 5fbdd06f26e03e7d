reprise_add_field(subtraction
  LIBRARY
    model/basis.cpp model/flaw_map.cpp model/geometry.cpp
    cpu/cholesky.cpp cpu/fast_sky.cpp cpu/fast_statistics.cpp cpu/linear.cpp cpu/search.cpp cpu/simd_correlate.cpp
    cpu/simd_fit.cpp cpu/simd_rows.cpp cpu/steps.cpp
    survey/changes.cpp survey/cosmic_rays.cpp survey/counting.cpp survey/least_seeing.cpp survey/limits.cpp
    survey/photon_noise.cpp survey/cutouts.cpp survey/repair.cpp survey/sharpness.cpp survey/sky.cpp
    survey/simd_screens.cpp survey/stars.cpp survey/survey.cpp
    engine/adaptive.cpp engine/centres.cpp engine/cpu_steps.cpp engine/diagnosis.cpp engine/hits.cpp
    engine/kernel_noise.cpp engine/noise_calibration.cpp engine/pipeline.cpp engine/placement.cpp engine/planning.cpp
    engine/residual_scores.cpp engine/residuals.cpp engine/settings.cpp engine/sky_scatter.cpp engine/steadying.cpp
    engine/exposure.cpp engine/header_keys.cpp engine/prepared_exposure.cpp engine/whole_subtraction.cpp
    library/image_subtractor.cpp library/template_subtractor.cpp
  LIBRARY_CUDA
    gpu/device_pair.cpp gpu/fast_fill.cu gpu/fit.cu gpu/passes.cu gpu/search.cu gpu/statistics.cu gpu/strips.cu
    engine/gpu_steps.cu
  TOOL
    io/conventions.cpp io/loading.cpp io/planes.cpp io/stored_solution.cpp
    tool/command_request.cpp
    tool/pair_list.cpp tool/prepared_templates.cpp tool/products.cpp tool/regions.cpp tool/subtract_files.cpp
  WORKLOADS
    cpu/plain_steps.cpp common/parameters.cpp common/star_field_files.cpp
    alard/checks.cpp alard/command.cpp alard/fit_check.cpp alard/variants.cpp alard/workload.cpp
    convolution/cpu_tuned.cpp convolution/plain.cpp convolution/variants.cpp convolution/workload.cpp
    alard/program_files.cpp alard/solve_on_gpu.cpp alard/truth_check.cpp convolution/program_files.cpp
  WORKLOADS_CUDA
    published/cell_kernels.cu published/paper_fit.cu published/paper_steps.cu
    alard/cuda_variants.cpp
    convolution/cuda_tuned.cu convolution/matrix_cells.cu convolution/paper.cu
)
target_link_libraries(reprise_subtraction PRIVATE reprise_simd $<BUILD_INTERFACE:Eigen3::Eigen>)
# A one-thread variant must stay on one thread.
target_compile_definitions(reprise_subtraction PRIVATE EIGEN_DONT_PARALLELIZE)

reprise_unity(reprise_subtraction engine model/basis.cpp model/flaw_map.cpp model/geometry.cpp engine/centres.cpp
  engine/pipeline.cpp engine/residual_scores.cpp engine/settings.cpp gpu/device_pair.cpp)
reprise_unity(reprise_subtraction library engine/placement.cpp engine/exposure.cpp engine/header_keys.cpp
  engine/prepared_exposure.cpp engine/whole_subtraction.cpp library/image_subtractor.cpp library/template_subtractor.cpp)
reprise_unity(reprise_subtraction adaptive engine/adaptive.cpp engine/diagnosis.cpp engine/hits.cpp
  engine/kernel_noise.cpp engine/noise_calibration.cpp engine/planning.cpp engine/residuals.cpp engine/sky_scatter.cpp
  engine/steadying.cpp)
reprise_unity(reprise_subtraction survey survey/changes.cpp survey/cosmic_rays.cpp survey/counting.cpp
  survey/least_seeing.cpp survey/limits.cpp survey/photon_noise.cpp survey/cutouts.cpp survey/repair.cpp survey/sharpness.cpp
  survey/sky.cpp survey/stars.cpp survey/survey.cpp)
# The survey's decisions have thresholds, so the CPU and the GPU must round alike.
set_source_files_properties(gpu/passes.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
foreach(unit adaptive library survey)
  set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/unity_${unit}.cpp APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=off)
endforeach()
reprise_unity(reprise_subtraction_tool io io/conventions.cpp io/loading.cpp io/planes.cpp io/stored_solution.cpp)
reprise_unity(reprise_subtraction_tool tool tool/command_request.cpp
  tool/pair_list.cpp tool/prepared_templates.cpp tool/products.cpp tool/regions.cpp tool/subtract_files.cpp)
reprise_unity(reprise_subtraction_workloads workloads alard/program_files.cpp alard/truth_check.cpp convolution/program_files.cpp
  common/parameters.cpp common/star_field_files.cpp alard/checks.cpp
  alard/command.cpp alard/fit_check.cpp alard/solve_on_gpu.cpp
  alard/cuda_variants.cpp alard/variants.cpp alard/workload.cpp convolution/workload.cpp)
reprise_unity(reprise_subtraction_workloads published published/cell_kernels.cu published/paper_fit.cu
  published/paper_steps.cu convolution/paper.cu)
