# The papers' data travels inside the binary, so a copy of it needs no other file.
file(GLOB papers CONFIGURE_DEPENDS papers/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${papers})
set(texts "")
foreach(paper IN LISTS papers)
  file(READ ${paper} text)
  string(APPEND texts "R\"json(${text})json\",\n")
endforeach()
file(CONFIGURE OUTPUT embedded_papers.cpp @ONLY CONTENT [[
#include "reports/paper.hpp"
std::vector<std::string> reprise::embedded_paper_texts() { return {@texts@}; }
]])

add_library(reprise_reports STATIC
  case_tables.cpp expression.cpp figures.cpp paper.cpp replicates.cpp reproduction.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/embedded_papers.cpp)
target_link_libraries(reprise_reports PUBLIC reprise_results)
target_compile_options(reprise_reports PRIVATE ${REPRISE_UNTIMED_FLAGS} -Wno-overlength-strings)
