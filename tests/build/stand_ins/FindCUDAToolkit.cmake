# Finds the toolkit of the stand-in nvcc, unless BROKEN_TOOLKIT is set.
if(DEFINED ENV{BROKEN_TOOLKIT} OR "$ENV{RELEASE}" VERSION_LESS CUDAToolkit_FIND_VERSION)
  message(FATAL_ERROR "Could NOT find CUDAToolkit")
endif()
set(CUDAToolkit_FOUND ON)
