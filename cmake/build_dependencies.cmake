# Headers that only this build needs.
find_package(Boost REQUIRED NO_MODULE)
if(NOT REPRISE_LIBRARIES_ONLY)
  find_package(CLI11 REQUIRED)
endif()
find_package(Eigen3 REQUIRED NO_MODULE)
# It is not cached, because a later run may find a toolkit, and must then take that toolkit's header.
find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS} /usr/local/cuda/include NO_CACHE)
if(NOT NVTX_INCLUDE_DIR)
  message(STATUS "Building without NVTX: Nsight will see no ranges, but `profile --trace` works")
endif()

# Our vector code keeps arrays of vectors, which the scalable instruction sets do not allow; Arm uses NEON.
add_library(reprise_simd INTERFACE)
target_link_libraries(reprise_simd INTERFACE PkgConfig::hwy)
target_compile_definitions(reprise_simd INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
