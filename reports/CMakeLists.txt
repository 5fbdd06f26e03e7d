include(render/page/embed.cmake)

set(analysis
  common/machines.cpp
  claims/claim_file.cpp claims/evidence.cpp claims/expression.cpp claims/floors.cpp claims/judgement.cpp claims/paper.cpp
  claims/paper_file.cpp claims/paper_reading.cpp claims/reproduction.cpp claims/uncertainty.cpp claims/verdicts.cpp
  compare/comparison.cpp compare/differences.cpp compare/gate.cpp compare/history.cpp compare/ladder.cpp compare/prices.cpp
  compare/ratio.cpp compare/roofline.cpp compare/scores.cpp compare/stage_times.cpp compare/steps.cpp
  accept/acceptance.cpp accept/capacity.cpp accept/cluster.cpp accept/hardware.cpp accept/jobs.cpp accept/node_list.cpp
  accept/recommendation.cpp accept/sizing.cpp accept/spec.cpp)
set(rendering
  render/case_tables.cpp render/change_pages.cpp render/claim_pages.cpp render/claim_text.cpp render/claims_json.cpp
  render/cluster_pages.cpp render/comparison_pages.cpp render/counter_pages.cpp render/data_formats.cpp render/document.cpp
  render/figures.cpp
  render/history_pages.cpp render/ladder_pages.cpp render/markup_formats.cpp render/overview.cpp render/paper_pages.cpp
  render/plain_formats.cpp render/report.cpp render/roofline_pages.cpp render/samples_csv.cpp render/templates.cpp
  render/tender_pages.cpp)
add_library(reprise_reports STATIC ${analysis} ${rendering} ${CMAKE_CURRENT_BINARY_DIR}/embedded_page.cpp)
target_link_libraries(reprise_reports PUBLIC reprise_results PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(reprise_reports PRIVATE ${REPRISE_UNTIMED_FLAGS} -Wno-overlength-strings)
reprise_unity(reprise_reports analysis ${analysis})
reprise_unity(reprise_reports rendering ${rendering})

file(GLOB papers CONFIGURE_DEPENDS papers/*.json)
add_library(reprise_papers STATIC)
reprise_embed_papers(reprise_papers ${papers})
target_link_libraries(reprise_papers PUBLIC reprise_reports)
reprise_add_whole(papers)
