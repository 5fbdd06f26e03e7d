reprise_add_field(pulsar
  LIBRARY
    model/cleaning.cpp model/detection.cpp model/dispersion.cpp model/levels.cpp model/screen.cpp model/search_plan.cpp
    model/significance.cpp model/templates.cpp
    cpu/byte_folds.cpp cpu/cleaning_steps.cpp
    cpu/fast_steps.cpp cpu/fast_sums.cpp cpu/fourier.cpp cpu/long_transform.cpp cpu/plain_sums.cpp cpu/search_steps.cpp
    engine/cpu_steps.cpp engine/known_pulsars.cpp engine/lines.cpp engine/search_pipeline.cpp engine/settings.cpp
    engine/sift.cpp engine/sum_pipeline.cpp
    engine/bad_channels.cpp engine/bursts.cpp engine/cleaning.cpp
    engine/fine_spectrum.cpp engine/folding.cpp engine/peeling.cpp engine/refinement.cpp
    engine/lists.cpp engine/samples_on_gpu.cpp engine/whole_search.cpp
    library/harmonic_summer.cpp library/pulsar_searcher.cpp
  LIBRARY_CUDA
    gpu/best_sums.cu gpu/candidate_list.cu gpu/folded_correlation.cu gpu/fourier.cpp gpu/normaliser.cu
    gpu/packed_dedispersion.cu gpu/screened_sums.cu gpu/search_steps.cu gpu/sum_steps.cpp
    gpu/cleaning_steps.cu gpu/passes.cu engine/gpu_steps.cpp engine/gpu_warm_up.cpp
  TOOL
    tool/candidate_table.cpp
    tool/early_choice.cpp tool/panels.cpp tool/placement.cpp tool/plots.cpp tool/search_file.cpp
  WORKLOADS
    common/parameters.cpp common/preview.cpp
    sum/checks.cpp sum/problem.cpp sum/sensitivity.cpp sum/spectra.cpp sum/variants.cpp sum/workload.cpp
    sum_2d/variants.cpp sum_2d/workload.cpp
    search/checks.cpp search/cleaning_checks.cpp search/direct_search.cpp search/plain.cpp search/variants.cpp
    search/command.cpp search/workload.cpp
    sum/program_files.cpp search/program_files.cpp
  WORKLOADS_CUDA
    published/sum_by_cell.cu
    sum/cuda_bin_major.cu sum/cuda_loop_swap.cu sum/cuda_naive.cpp sum/cuda_shared.cu
    search/cuda.cu
)
target_link_libraries(reprise_pulsar PRIVATE reprise_simd $<BUILD_INTERFACE:Boost::headers> reprise::fftw_openmp)
if(TARGET reprise_pulsar_tool)
  target_link_libraries(reprise_pulsar_tool PRIVATE $<BUILD_INTERFACE:Boost::headers>)
endif()
# The cleaning's decisions have thresholds, so the CPU and the GPU must round alike.
set_source_files_properties(cpu/cleaning_steps.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(gpu/cleaning_steps.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
# The tool does not take REPRISE_UNTIMED_FLAGS. It frees the samples, and at -O1 GCC would step through every one.

reprise_unity(reprise_pulsar model model/detection.cpp model/dispersion.cpp model/levels.cpp model/screen.cpp
  model/cleaning.cpp model/search_plan.cpp model/significance.cpp model/templates.cpp)
reprise_unity(reprise_pulsar engine engine/cpu_steps.cpp engine/gpu_steps.cpp engine/known_pulsars.cpp engine/lines.cpp
  engine/search_pipeline.cpp engine/settings.cpp engine/sift.cpp engine/sum_pipeline.cpp gpu/fourier.cpp
  engine/gpu_warm_up.cpp gpu/sum_steps.cpp)
reprise_unity(reprise_pulsar library engine/lists.cpp engine/whole_search.cpp library/harmonic_summer.cpp
  library/pulsar_searcher.cpp)
reprise_unity(reprise_pulsar cleaning engine/bad_channels.cpp engine/bursts.cpp engine/cleaning.cpp)
reprise_unity(reprise_pulsar refinement engine/fine_spectrum.cpp engine/folding.cpp engine/peeling.cpp
  engine/refinement.cpp engine/samples_on_gpu.cpp)
reprise_unity(reprise_pulsar_tool tool tool/candidate_table.cpp tool/early_choice.cpp tool/panels.cpp
  tool/placement.cpp tool/plots.cpp tool/search_file.cpp)
reprise_unity(reprise_pulsar_workloads workloads sum/program_files.cpp search/program_files.cpp
  common/parameters.cpp common/preview.cpp sum/checks.cpp
  sum/cuda_naive.cpp sum/problem.cpp sum/sensitivity.cpp sum/spectra.cpp sum/variants.cpp sum/workload.cpp
  sum_2d/variants.cpp sum_2d/workload.cpp search/checks.cpp search/direct_search.cpp search/variants.cpp
  search/cleaning_checks.cpp search/command.cpp search/workload.cpp)
reprise_unity(reprise_pulsar_workloads published published/sum_by_cell.cu sum/cuda_bin_major.cu sum/cuda_loop_swap.cu
  sum/cuda_shared.cu search/cuda.cu)
