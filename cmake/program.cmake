# reprise_add_program(NAME [SOURCES file...] [PAPERS file.json...])
#
# Makes a program with all of reprise's commands and variants, and those that SOURCES register. PAPERS are built in.
function(reprise_add_program name)
  cmake_parse_arguments(PROGRAM "" "" "SOURCES;PAPERS" ${ARGN})
  if(PROGRAM_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "reprise_add_program: put SOURCES or PAPERS before ${PROGRAM_UNPARSED_ARGUMENTS}")
  endif()
  if(REPRISE_MISSING_FOR_program)
    message(FATAL_ERROR "reprise_add_program needs these libraries, which were not found: ${REPRISE_MISSING_FOR_program}")
  endif()
  add_executable(${name} ${PROGRAM_SOURCES})
  reprise_embed_papers(${name} ${PROGRAM_PAPERS})
  target_link_libraries(${name} PRIVATE reprise::main)
  # An RPATH, unlike a RUNPATH, also serves the libraries' own libraries.
  target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)
endfunction()

# Papers travel inside the binary, so that a copy of it needs no other file.
function(reprise_embed_papers target)
  set(entries "")
  foreach(paper IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH paper)
    cmake_path(GET paper FILENAME file)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paper})
    file(READ ${paper} text)
    string(APPEND entries "  reprise::built_in_papers()[R\"json(${target}: ${file})json\"] = R\"json(${text})json\";\n")
  endforeach()
  file(CONFIGURE OUTPUT ${target}_papers.cpp @ONLY CONTENT [=[
#include <map>
#include <string>
namespace reprise { std::map<std::string, std::string>& built_in_papers(); }
[[maybe_unused]] static const bool added = [] {
@entries@  return true;
}();
]=])
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}_papers.cpp)
endfunction()
