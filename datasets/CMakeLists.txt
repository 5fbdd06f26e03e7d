# Data in memory. The libraries link this alone, so it needs no file format's library.
add_library(reprise_datasets STATIC channel_file.cpp greys.cpp image.cpp observation.cpp random.cpp shade_range.cpp
  usual_samples.cpp value_range.cpp volume.cpp)
target_link_libraries(reprise_datasets PUBLIC reprise_support PRIVATE $<BUILD_INTERFACE:Boost::headers> OpenMP::OpenMP_CXX)
# A fused multiply-add rounds differently, and the same seed or file must give the same bytes everywhere.
set(exact_rounding -ffp-contract=off)
target_compile_options(reprise_datasets PRIVATE ${exact_rounding})
reprise_unity(reprise_datasets data channel_file.cpp image.cpp observation.cpp value_range.cpp volume.cpp)
reprise_unity(reprise_datasets pictures greys.cpp shade_range.cpp usual_samples.cpp)
if(REPRISE_LIBRARIES_ONLY)
  return()
endif()

set(raster_sources
  formats/raster/bmp_decoder.cpp formats/raster/jpeg_decoder.cpp formats/raster/netpbm_decoder.cpp
  formats/raster/orientation.cpp formats/raster/png_decoder.cpp formats/raster/raster.cpp
  formats/raster/tiff_decoder.cpp formats/raster/webp_decoder.cpp
  formats/other_formats.cpp formats/photograph.cpp)
set(array_sources
  formats/volume/array.cpp formats/volume/byte_stream.cpp formats/volume/calibration.cpp formats/volume/channels.cpp
  formats/volume/fits_cube.cpp formats/volume/metaimage.cpp formats/volume/mrc.cpp formats/volume/nifti.cpp
  formats/volume/nrrd.cpp formats/volume/text_header.cpp formats/volume_file.cpp formats/voxel_size.cpp)
set(stack_sources
  formats/volume/common_values.cpp formats/volume/slice_file.cpp formats/volume/slice_stack.cpp
  formats/volume/slice_survey.cpp)
set(description_sources
  formats/volume/imagej_calibration.cpp formats/volume/imagej_description.cpp formats/volume/ome_description.cpp
  formats/volume/pixel_size.cpp formats/volume/stack_description.cpp formats/volume/tifffile_description.cpp)
add_library(reprise_formats STATIC ${raster_sources} ${array_sources} ${stack_sources} ${description_sources}
  formats/fits_pixels.cpp formats/fits_reader.cpp formats/fits_table.cpp formats/fits_writer.cpp formats/npy.cpp formats/png_file.cpp
  formats/positions.cpp
  formats/stored_type.cpp formats/volume/slice_folder.cpp formats/volume/slice_names.cpp
  formats/observation_file.cpp formats/presto_files.cpp formats/psrfits.cpp formats/sigproc.cpp)
target_link_libraries(reprise_formats PUBLIC reprise_datasets
  PRIVATE $<BUILD_INTERFACE:Boost::headers> PkgConfig::cfitsio PkgConfig::png PkgConfig::tiff PkgConfig::jpeg
  PkgConfig::webp PkgConfig::exif PkgConfig::pugixml BZip2::BZip2 ZLIB::ZLIB nlohmann_json::nlohmann_json
  OpenMP::OpenMP_CXX)

add_library(reprise_generators STATIC
  generators/dead_leaves.cpp generators/pulsar_signal.cpp generators/radio_interference.cpp generators/reaction.cpp
  generators/star_field.cpp generators/volume_fields.cpp)
target_link_libraries(reprise_generators PUBLIC reprise_datasets PRIVATE $<BUILD_INTERFACE:Boost::headers> OpenMP::OpenMP_CXX)

target_compile_options(reprise_formats PRIVATE ${exact_rounding})
target_compile_options(reprise_generators PRIVATE ${exact_rounding})

reprise_unity(reprise_formats text_formats formats/npy.cpp formats/positions.cpp formats/presto_files.cpp
  formats/stored_type.cpp formats/volume/slice_folder.cpp formats/volume/slice_names.cpp)
reprise_unity(reprise_formats binary_formats formats/fits_pixels.cpp formats/fits_reader.cpp formats/fits_table.cpp formats/fits_writer.cpp
  formats/observation_file.cpp formats/png_file.cpp formats/sigproc.cpp)
reprise_unity(reprise_formats rasters ${raster_sources})
reprise_unity(reprise_formats arrays ${array_sources})
reprise_unity(reprise_formats stacks ${stack_sources})
reprise_unity(reprise_formats descriptions ${description_sources})
