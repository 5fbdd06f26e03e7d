# reprise_unity(TARGET NAME file...)
#
# Compiles some of a target's sources as one translation unit. Most of a small file's compile time goes to headers and
# templates that its neighbours need too, and a unit pays for those once. The files are still valid alone, and
# scripts/lint checks them so, but their file-local names must differ. CMake's own UNITY_BUILD takes CUDA only from 3.31.
#
# The hand-tuned kernels and the serial loops stay out of units, so that no neighbour can change how they are optimised.
function(reprise_unity target name)
  # A wheel's build lacks some of the targets.
  if(REPRISE_LIBRARIES_ONLY AND NOT TARGET ${target})
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  set(text "")
  foreach(file IN LISTS ARGN)
    # A build without CUDA lacks some of the files.
    if(file IN_LIST sources)
      list(REMOVE_ITEM sources ${file})
      cmake_path(GET file EXTENSION LAST_ONLY ending)
      file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
      string(APPEND text "#include \"${path}\"\n")
    endif()
  endforeach()
  if(text)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/unity_${name}${ending})
    file(CONFIGURE OUTPUT ${unit} CONTENT "@text@" @ONLY)
    set_property(TARGET ${target} PROPERTY SOURCES ${sources} ${unit})
    # GCC takes an included file for a header, in which a class may not have a member of a file-local type.
    set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS
      "$<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-Wno-subobject-linkage,$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>>")
  endif()
endfunction()
