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
  LIBRARY
    ${embedded} model/job.cpp model/matching.cpp model/projection.cpp model/scale_space.cpp
    cpu/fast_descriptors.cpp cpu/fast_keypoints.cpp cpu/fast_matching.cpp cpu/fast_pyramid.cpp
    engine/cpu_steps.cpp engine/pipeline.cpp
    library/feature_finder.cpp library/feature_matcher.cpp library/picture_reader.cpp
  LIBRARY_CUDA
    gpu/fast_descriptors.cu gpu/fast_extrema.cu gpu/fast_matching.cu gpu/fast_pyramid.cu gpu/greys.cu
    gpu/keypoint_list.cu engine/gpu_steps.cu
  TOOL
    cpu/plain.cpp
    tool/drawing.cpp tool/extractor.cpp tool/feature_files.cpp tool/homography.cpp tool/key_file.cpp
    tool/training.cpp
  WORKLOADS
    sift/blobs.cpp sift/checks.cpp sift/command.cpp sift/ties.cpp sift/variants.cpp sift/workload.cpp
    difference/variants.cpp difference/workload.cpp
    gradient/variants.cpp gradient/workload.cpp
    launch/variants.cpp launch/workload.cpp
    matching/variants.cpp matching/workload.cpp
    sift/program_files.cpp matching/program_files.cpp
  WORKLOADS_CUDA
    published/blas.cpp published/paper_extrema.cu published/paper_patches.cu published/paper_pyramid.cu
    sift/hybrid.cpp sift/paper_steps.cpp
    difference/cuda_naive.cu difference/cuda_shared.cu
    gradient/cuda_naive.cu gradient/cuda_shared.cu
    launch/cuda.cu
)
target_link_libraries(reprise_pcasift PRIVATE reprise_simd)
if(TARGET reprise_pcasift_tool)
  target_link_libraries(reprise_pcasift_tool PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
endif()
# A picture must get the same greys on the CPU and the GPU.
set_source_files_properties(gpu/greys.cu PROPERTIES COMPILE_OPTIONS --fmad=false)

reprise_unity(reprise_pcasift engine model/job.cpp model/matching.cpp model/projection.cpp model/scale_space.cpp engine/pipeline.cpp)
reprise_unity(reprise_pcasift library library/feature_finder.cpp library/feature_matcher.cpp library/picture_reader.cpp)
reprise_unity(reprise_pcasift_tool tool tool/drawing.cpp tool/extractor.cpp tool/feature_files.cpp tool/homography.cpp
  tool/key_file.cpp)
reprise_unity(reprise_pcasift_workloads workloads sift/program_files.cpp matching/program_files.cpp
  published/blas.cpp sift/blobs.cpp sift/checks.cpp sift/command.cpp
  sift/hybrid.cpp sift/paper_steps.cpp sift/ties.cpp sift/variants.cpp sift/workload.cpp difference/workload.cpp gradient/workload.cpp
  launch/workload.cpp matching/variants.cpp matching/workload.cpp)
reprise_unity(reprise_pcasift_workloads published published/paper_extrema.cu published/paper_patches.cu
  published/paper_pyramid.cu)
reprise_unity(reprise_pcasift_workloads listings difference/cuda_naive.cu difference/cuda_shared.cu
  gradient/cuda_naive.cu gradient/cuda_shared.cu launch/cuda.cu)
