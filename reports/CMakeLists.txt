include(page/embed.cmake)

add_library(reprise_reports STATIC
  acceptance.cpp case_tables.cpp cluster.cpp comparison.cpp comparison_pages.cpp document.cpp expression.cpp figures.cpp
  ladders.cpp machines.cpp paper.cpp paper_file.cpp plain_formats.cpp prices.cpp ratio.cpp replicates.cpp report.cpp
  reproduction.cpp scores.cpp templates.cpp typed_file.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/embedded_page.cpp)
target_link_libraries(reprise_reports PUBLIC reprise_results PRIVATE $<BUILD_INTERFACE:Boost::headers> OpenMP::OpenMP_CXX)
target_compile_options(reprise_reports PRIVATE ${REPRISE_UNTIMED_FLAGS} -Wno-overlength-strings)

file(GLOB papers CONFIGURE_DEPENDS papers/*.json)
add_library(reprise_papers STATIC)
reprise_embed_papers(reprise_papers ${papers})
target_link_libraries(reprise_papers PUBLIC reprise_reports)
reprise_add_whole(papers)
