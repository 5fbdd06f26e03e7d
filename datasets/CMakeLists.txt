# Data in memory. The libraries link this alone, so it needs no file format's library.
add_library(reprise_datasets STATIC image.cpp observation.cpp random.cpp value_range.cpp volume.cpp)
target_link_libraries(reprise_datasets PUBLIC reprise_support PRIVATE $<BUILD_INTERFACE:Boost::headers> OpenMP::OpenMP_CXX)

add_library(reprise_formats STATIC
  formats/fits_cube.cpp formats/fits_reader.cpp formats/fits_writer.cpp formats/npy.cpp formats/positions.cpp
  formats/slice_folder.cpp formats/tiff_file.cpp formats/tiff_stack.cpp formats/volume_file.cpp
  formats/observation_file.cpp formats/presto_files.cpp formats/psrfits.cpp formats/sigproc.cpp
  formats/jpeg_file.cpp formats/netpbm_file.cpp formats/photograph.cpp formats/png_file.cpp formats/tiff_photograph.cpp)
target_link_libraries(reprise_formats PUBLIC reprise_datasets
  PRIVATE $<BUILD_INTERFACE:Boost::headers> PkgConfig::cfitsio PkgConfig::png PkgConfig::tiff PkgConfig::jpeg ZLIB::ZLIB
  nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)

add_library(reprise_generators STATIC
  generators/dead_leaves.cpp generators/pulsar_signal.cpp generators/reaction.cpp generators/star_field.cpp
  generators/volume_fields.cpp)
target_link_libraries(reprise_generators PUBLIC reprise_datasets PRIVATE $<BUILD_INTERFACE:Boost::headers> OpenMP::OpenMP_CXX)

# A fused multiply-add rounds differently, and the same seed or file must give the same bytes everywhere.
foreach(library reprise_datasets reprise_formats reprise_generators)
  target_compile_options(${library} PRIVATE -ffp-contract=off)
endforeach()

reprise_unity(reprise_datasets data image.cpp observation.cpp value_range.cpp volume.cpp)
reprise_unity(reprise_formats text_formats formats/npy.cpp formats/positions.cpp formats/presto_files.cpp
  formats/slice_folder.cpp formats/tiff_stack.cpp formats/volume_file.cpp)
reprise_unity(reprise_formats binary_formats formats/fits_cube.cpp formats/fits_reader.cpp formats/fits_writer.cpp
  formats/jpeg_file.cpp formats/netpbm_file.cpp formats/observation_file.cpp formats/photograph.cpp formats/png_file.cpp
  formats/sigproc.cpp formats/tiff_file.cpp formats/tiff_photograph.cpp)
