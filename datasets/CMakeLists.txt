add_library(reprise_datasets STATIC
  fits_cube.cpp fits_reader.cpp fits_writer.cpp npy.cpp positions.cpp slice_folder.cpp tiff_file.cpp tiff_stack.cpp
  volume_file.cpp observation.cpp presto_files.cpp sigproc.cpp
  jpeg_file.cpp netpbm_file.cpp photograph.cpp png_file.cpp tiff_photograph.cpp
  dead_leaves.cpp pulsar_signal.cpp random.cpp reaction.cpp star_field.cpp volume_fields.cpp)
target_link_libraries(reprise_datasets PUBLIC reprise_support
  PRIVATE $<BUILD_INTERFACE:Boost::headers> PkgConfig::cfitsio PkgConfig::png PkgConfig::tiff PkgConfig::jpeg ZLIB::ZLIB
  nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
# A fused multiply-add rounds differently, and the same seed must give the same bytes everywhere.
target_compile_options(reprise_datasets PRIVATE -ffp-contract=off)
