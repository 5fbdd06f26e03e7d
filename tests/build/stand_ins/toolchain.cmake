# Makes CMake take the compilers on trust, so that enable_language and check_language work with the stand-in nvcc.
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
set(CMAKE_CXX_COMPILER $ENV{CXX})
foreach(language CXX CUDA)
  set(CMAKE_${language}_COMPILER_ID_RUN ON)
  set(CMAKE_${language}_COMPILER_FORCED ON)
endforeach()
set(CMAKE_CUDA_COMPILER_ID NVIDIA)
set(CMAKE_CUDA_COMPILER_VERSION $ENV{RELEASE})
set(CMAKE_CUDA_STANDARD_COMPUTED_DEFAULT 17)
set(CMAKE_CUDA_EXTENSIONS_COMPUTED_DEFAULT ON)

# What CMake reads from a real nvcc's verbose output: the link line, and the default architecture.
set(default_architecture 75)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
  set(default_architecture 52)
endif()
set(CMAKE_CUDA_COMPILER_PRODUCED_OUTPUT "
#$ PATH=/bin
#$ LIBRARIES= -L/lib
#$ cicc -arch compute_${default_architecture} kernel.ii
#$ /bin/g++ kernel.o -L/lib -lcudadevrt -lcudart_static
")
