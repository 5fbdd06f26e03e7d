# The device layer: stages, NVTX ranges, the callers' arrays and CUDA's resources. It is all that the libraries use of harness/.
add_library(reprise_device STATIC array_reader.cpp nvml.cpp nvtx.cpp stages.cpp timeline.cpp views.cpp)
target_link_libraries(reprise_device PUBLIC reprise_support OpenMP::OpenMP_CXX PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(reprise_device PUBLIC REPRISE_HAVE_CUDA=$<IF:$<BOOL:${REPRISE_HAVE_CUDA}>,true,false>)
if(NVTX_INCLUDE_DIR)
  set_source_files_properties(nvtx.cpp PROPERTIES COMPILE_DEFINITIONS REPRISE_HAVE_NVTX)
  target_include_directories(reprise_device SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
endif()
if(REPRISE_HAVE_CUDA)
  target_sources(reprise_device PRIVATE ../cuda/ceilings.cu ../cuda/context.cpp ../cuda/copier.cu ../cuda/error.cpp ../cuda/gpu.cpp
    ../cuda/graph.cpp ../cuda/library.cpp ../cuda/memory.cpp ../cuda/multiprocessors.cpp ../cuda/probe.cu ../cuda/queue.cu
    ../cuda/staging.cpp ../cuda/stream.cpp)
  set_source_files_properties(../cuda/library.cpp PROPERTIES COMPILE_DEFINITIONS REPRISE_CUDA_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
  target_compile_options(reprise_device PRIVATE ${REPRISE_EARLY_KERNELS_FLAG})
  target_link_libraries(reprise_device PUBLIC CUDA::cudart_static)
else()
  target_sources(reprise_device PRIVATE no_gpu.cpp)
endif()

reprise_unity(reprise_device device nvml.cpp stages.cpp timeline.cpp ../cuda/context.cpp ../cuda/error.cpp ../cuda/gpu.cpp
  ../cuda/graph.cpp ../cuda/memory.cpp ../cuda/staging.cpp ../cuda/stream.cpp)
reprise_unity(reprise_device arrays array_reader.cpp views.cpp)
