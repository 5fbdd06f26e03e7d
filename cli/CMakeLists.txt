add_library(reprise_main STATIC
  main.cpp common.cpp listing.cpp profiler.cpp results.cpp
  accept.cpp compare.cpp features.cpp generate.cpp hotpants.cpp list.cpp machine.cpp match.cpp minkowski.cpp profile.cpp
  report.cpp reproduce.cpp run.cpp search.cpp subtract.cpp train.cpp)
target_link_libraries(reprise_main PUBLIC reprise_fields reprise::papers reprise_runner PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
target_compile_options(reprise_main PRIVATE ${REPRISE_UNTIMED_FLAGS})
reprise_add_whole(main)

reprise_add_program(reprise)
