# reprise_add_field(NAME [LIBRARY file...] [LIBRARY_CUDA file...] [TOOL file...] WORKLOADS file... [WORKLOADS_CUDA file...])
#
# Makes up to three archives, each standing on the one before. The two _CUDA lists are built only with CUDA,
# and a wheel needs only the first archive.
#
#   reprise::NAME            The engine and its public classes. It needs nothing of the benchmark.
#   reprise_NAME_tool        What the scientist's commands add to that: files and batches.
#   reprise_NAME_workloads   The workloads and their variants. A program links all of it, since these register
#                            themselves at start-up and nothing calls them by name.
function(reprise_add_field name)
  cmake_parse_arguments(FIELD "" "" "LIBRARY;LIBRARY_CUDA;TOOL;WORKLOADS;WORKLOADS_CUDA" ${ARGN})
  if(REPRISE_HAVE_CUDA)
    list(APPEND FIELD_LIBRARY ${FIELD_LIBRARY_CUDA})
    list(APPEND FIELD_WORKLOADS ${FIELD_WORKLOADS_CUDA})
  endif()

  set(below "")
  if(FIELD_LIBRARY)
    add_library(reprise_${name} STATIC ${FIELD_LIBRARY})
    add_library(reprise::${name} ALIAS reprise_${name})
    set_target_properties(reprise_${name} PROPERTIES EXPORT_NAME ${name})
    target_link_libraries(reprise_${name} PUBLIC reprise_datasets reprise_device)
    target_compile_options(reprise_${name} PRIVATE ${REPRISE_EARLY_KERNELS_FLAG})
    list(APPEND below reprise_${name})
  endif()
  if(REPRISE_LIBRARIES_ONLY)
    return()
  endif()
  if(FIELD_TOOL)
    add_library(reprise_${name}_tool STATIC ${FIELD_TOOL})
    target_link_libraries(reprise_${name}_tool PUBLIC ${below} reprise_formats)
    list(APPEND below reprise_${name}_tool)
  endif()
  set_property(GLOBAL APPEND PROPERTY REPRISE_INSTALLED_TARGETS ${below})

  add_library(reprise_${name}_workloads STATIC ${FIELD_WORKLOADS})
  target_link_libraries(reprise_${name}_workloads PUBLIC ${below} reprise_harness reprise_formats reprise_generators)
  reprise_add_whole(${name}_workloads)
  target_link_libraries(reprise_fields INTERFACE reprise::${name}_workloads)
endfunction()

# Makes reprise::NAME, which links every object of the archive reprise_NAME.
function(reprise_add_whole name)
  add_library(reprise_whole_${name} INTERFACE)
  add_library(reprise::${name} ALIAS reprise_whole_${name})
  set_target_properties(reprise_whole_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(reprise_whole_${name} INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,$<TARGET_NAME:reprise_${name}>>")
  set_property(GLOBAL APPEND PROPERTY REPRISE_INSTALLED_TARGETS reprise_${name} reprise_whole_${name})
endfunction()

# Lets a user's global object start our kernels from its constructor. The header says how.
set(REPRISE_EARLY_KERNELS_FLAG "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-include,harness/cuda/early_registration.hpp>")

add_library(reprise_fields INTERFACE)
