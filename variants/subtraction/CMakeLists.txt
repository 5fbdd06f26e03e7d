reprise_add_field(subtraction
  WORKLOADS alard/workload.hpp convolution/workload.hpp
  SOURCES
    library.cpp parameters.cpp
    model/basis.cpp model/geometry.cpp
    cpu/cholesky.cpp cpu/fast_sky.cpp cpu/linear.cpp cpu/plain_steps.cpp cpu/search.cpp cpu/simd_correlate.cpp
    cpu/simd_fit.cpp
    gpu/cell_kernels.cu gpu/device_pair.cu gpu/fast_fill.cu gpu/fit.cu gpu/paper_steps.cu gpu/search.cu
    gpu/statistics.cu gpu/strips.cu

    tool/products.cpp tool/regions.cpp tool/subtract_files.cpp

    alard/checks.cpp alard/diagnosis.cpp alard/loading.cpp alard/pipeline.cpp alard/workload.cpp
    alard/serial.cpp
    alard/openmp.cpp
    alard/cuda.cu
    alard/cuda_32x32.cu
    alard/cuda_merged.cu
    alard/cuda_realloc.cu
    alard/hybrid.cu
    alard/cpu_tuned.cpp
    alard/cuda_tuned.cu

    convolution/matrix_cells.cu convolution/plain.cpp convolution/workload.cpp
    convolution/serial.cpp
    convolution/openmp.cpp
    convolution/cuda_global.cu
    convolution/cuda_shared.cu
    convolution/cuda_shared_2d.cu
    convolution/cuda_loop_swap.cu
    convolution/cuda_thread_swap.cu
    convolution/hybrid.cu
    convolution/cpu_tuned.cpp
    convolution/cuda_tuned.cu
)
target_link_libraries(reprise_subtraction PRIVATE reprise_simd $<BUILD_INTERFACE:Eigen3::Eigen>)
# A one-thread variant must stay on one thread.
target_compile_definitions(reprise_subtraction PRIVATE EIGEN_DONT_PARALLELIZE)
