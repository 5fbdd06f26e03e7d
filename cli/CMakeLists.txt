# An object library, so that the tests can build the same program around faulty variants.
add_library(reprise_cli OBJECT
  main.cpp common.cpp listing.cpp results.cpp
  accept.cpp compare.cpp features.cpp generate.cpp hotpants.cpp list.cpp machine.cpp match.cpp minkowski.cpp report.cpp
  reproduce.cpp run.cpp search.cpp subtract.cpp train.cpp)
target_link_libraries(reprise_cli PUBLIC reprise_reports reprise_harness reprise_datasets PRIVATE CLI11::CLI11)
target_compile_options(reprise_cli PRIVATE ${REPRISE_UNTIMED_FLAGS})

add_executable(reprise)
target_link_libraries(reprise PRIVATE reprise_cli)
reprise_link_fields(reprise)
