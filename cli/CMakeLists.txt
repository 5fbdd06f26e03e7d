add_library(reprise_main STATIC
  main.cpp bar.cpp batch.cpp batch_progress.cpp common.cpp listing.cpp nsight.cpp profile_cases.cpp profiler.cpp progress.cpp
  input_digest.cpp result_counters.cpp results.cpp
  accept.cpp compare.cpp features.cpp generate.cpp hotpants.cpp list.cpp machine.cpp match.cpp minkowski.cpp profile.cpp
  report.cpp reproduce.cpp run.cpp search.cpp solving.cpp spec_file.cpp subtract.cpp tender.cpp train.cpp)
target_link_libraries(reprise_main PUBLIC reprise_fields reprise::papers reprise_runner PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
target_compile_options(reprise_main PRIVATE ${REPRISE_UNTIMED_FLAGS})
reprise_add_whole(main)

# A user's variant is timed against ours, so it is compiled as ours were, whatever its project's build type but Debug.
string(TOUPPER ${CMAKE_BUILD_TYPE} config)
foreach(language CXX CUDA)
  string(REGEX MATCHALL "-O[0-3]|-DNDEBUG" flags "${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${config}}")
  target_compile_options(reprise_whole_main INTERFACE "$<$<AND:$<COMPILE_LANGUAGE:${language}>,$<NOT:$<CONFIG:Debug>>>:${flags}>")
endforeach()
target_compile_options(reprise_whole_main INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${REPRISE_MATHS_FLAGS}>")

reprise_add_program(reprise)

reprise_unity(reprise_main benchmark accept.cpp bar.cpp common.cpp compare.cpp generate.cpp list.cpp machine.cpp profile.cpp
  nsight.cpp profile_cases.cpp profiler.cpp progress.cpp report.cpp reproduce.cpp result_counters.cpp results.cpp run.cpp
  spec_file.cpp tender.cpp)
reprise_unity(reprise_main science batch.cpp batch_progress.cpp features.cpp hotpants.cpp listing.cpp match.cpp minkowski.cpp search.cpp solving.cpp
  subtract.cpp train.cpp)
