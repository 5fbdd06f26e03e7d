# The trained projection travels inside the binary.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS model/trained_projection.txt)
file(READ model/trained_projection.txt numbers)
file(CONFIGURE OUTPUT trained_projection.cpp @ONLY CONTENT [[
#include <string_view>
namespace reprise::pcasift {
std::string_view trained_projection_text() { return R"(@numbers@)"; }
}
]])
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/trained_projection.cpp)
set_source_files_properties(${embedded} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

reprise_add_field(pcasift
  WORKLOADS sift/workload.hpp sift/parameters.hpp difference/workload.hpp gradient/workload.hpp launch/workload.hpp
  SOURCES
    ${embedded} library.cpp model/projection.cpp model/scale_space.cpp
    cpu/fast_descriptors.cpp cpu/fast_keypoints.cpp cpu/fast_pyramid.cpp cpu/plain.cpp
    gpu/blas.cu gpu/fast_descriptors.cu gpu/fast_extrema.cu gpu/fast_pyramid.cu gpu/keypoint_list.cu
    gpu/paper_extrema.cu gpu/paper_patches.cu gpu/paper_pyramid.cu
    tool/drawing.cpp tool/extractor.cpp tool/feature_files.cpp tool/homography.cpp tool/key_file.cpp
    tool/matching.cpp tool/training.cpp

    sift/as_published.cu sift/checks.cpp sift/workload.cpp
    sift/serial.cpp
    sift/openmp.cpp
    sift/cuda_naive.cu
    sift/cuda.cu
    sift/cuda_four_pixels.cu
    sift/cuda_together.cu
    sift/cuda_gpu_keypoints.cu
    sift/hybrid.cu
    sift/cpu_tuned.cpp
    sift/cuda_tuned.cu

    difference/workload.cpp
    difference/loops.cpp
    difference/cuda_naive.cu
    difference/cuda_shared.cu

    gradient/workload.cpp
    gradient/loops.cpp
    gradient/cuda_naive.cu
    gradient/cuda_shared.cu

    launch/workload.cpp
    launch/serial.cpp
    launch/cuda.cu
)
target_link_libraries(reprise_pcasift PRIVATE reprise_simd $<BUILD_INTERFACE:Eigen3::Eigen>)
