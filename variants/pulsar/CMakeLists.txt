reprise_add_field(pulsar
  WORKLOADS sum/workload.hpp sum_2d/workload.hpp search/workload.hpp
  SOURCES
    library.cpp parameters.cpp preview.cpp
    model/detection.cpp model/dispersion.cpp model/levels.cpp model/screen.cpp model/significance.cpp
    model/templates.cpp
    cpu/fast_steps.cpp cpu/fast_sums.cpp cpu/fourier.cpp cpu/long_transform.cpp cpu/plain_steps.cpp
    cpu/plain_sums.cpp
    gpu/best_sums.cu gpu/candidate_list.cu gpu/folded_correlation.cu gpu/fourier.cu gpu/normaliser.cu
    gpu/packed_dedispersion.cu gpu/screened_sums.cu gpu/steps.cu gpu/sum_by_cell.cu
    tool/search_file.cpp tool/settings.cpp

    sum/checks.cpp sum/problem.cpp sum/sensitivity.cpp sum/spectra.cpp sum/workload.cpp
    sum/serial.cpp
    sum/openmp.cpp
    sum/cuda_naive.cu
    sum/cuda_naive_2d.cu
    sum/cuda_shared.cu
    sum/cuda_loop_swap.cu
    sum/cuda_bin_major.cu
    sum/hybrid.cu
    sum/cpu_tuned.cpp
    sum/cuda_tuned.cu

    sum_2d/workload.cpp
    sum_2d/serial.cpp
    sum_2d/openmp.cpp
    sum_2d/cuda_naive.cu
    sum_2d/cpu_tuned.cpp
    sum_2d/cuda_tuned.cu

    search/checks.cpp search/claims.cpp search/lines.cpp search/pipeline.cpp search/plan.cpp
    search/sift.cpp search/workload.cpp
    search/serial.cpp
    search/openmp.cpp
    search/cuda.cu
    search/cpu_tuned.cpp
    search/cuda_tuned.cu
)
target_link_libraries(reprise_pulsar PRIVATE reprise_simd $<BUILD_INTERFACE:Boost::headers> reprise::fftw_openmp)
