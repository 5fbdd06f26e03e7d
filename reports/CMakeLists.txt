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

include(page/embed.cmake)

add_library(reprise_reports STATIC
  acceptance.cpp case_tables.cpp cluster.cpp comparison.cpp comparison_pages.cpp document.cpp expression.cpp figures.cpp
  ladders.cpp machines.cpp paper.cpp plain_formats.cpp prices.cpp ratio.cpp replicates.cpp report.cpp reproduction.cpp
  scores.cpp templates.cpp typed_file.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/embedded_page.cpp ${CMAKE_CURRENT_BINARY_DIR}/embedded_papers.cpp)
target_link_libraries(reprise_reports PUBLIC reprise_results PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(reprise_reports PRIVATE ${REPRISE_UNTIMED_FLAGS} -Wno-overlength-strings)
