add_library(reprise_datasets STATIC fits_reader.cpp fits_writer.cpp positions.cpp random.cpp star_field.cpp)
target_include_directories(reprise_datasets SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_link_libraries(reprise_datasets PUBLIC reprise_support
  PRIVATE PkgConfig::cfitsio ZLIB::ZLIB nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
# A fused multiply-add rounds differently, and the same seed must give the same bytes everywhere.
target_compile_options(reprise_datasets PRIVATE -ffp-contract=off)
