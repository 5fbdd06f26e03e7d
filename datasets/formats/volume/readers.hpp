// The reader of each format that open_volume() chooses among, and how it knows each.
#pragma once

#include "datasets/formats/binary_header.hpp"
#include "datasets/formats/volume_file.hpp"

namespace reprise {

/// The pages of one picture file, or of every slice in a folder.
std::unique_ptr<VolumeReader> open_slices(const Path& path, VolumeChoice choice);

std::unique_ptr<VolumeReader> open_fits_volume(const Path& path, VolumeChoice choice);

bool starts_as_metaimage(const BinaryHeader& start);
std::unique_ptr<VolumeReader> open_metaimage_volume(const Path& path, VolumeChoice choice);

/// Files from before 2000 have no mark, and are known by their names.
bool starts_as_mrc(const BinaryHeader& start, const Path& name);
std::unique_ptr<VolumeReader> open_mrc_volume(const Path& path, VolumeChoice choice);

bool starts_as_nifti(const BinaryHeader& start);
/// The .hdr file that goes with an .img file, if there is one.
std::optional<Path> nifti_header_beside(const Path& image);
/// The .img file that goes with a .hdr file, if there is one.
std::optional<Path> nifti_image_beside(const Path& header);
std::unique_ptr<VolumeReader> open_nifti_volume(const Path& path, VolumeChoice choice);

bool starts_as_nrrd(const BinaryHeader& start);
std::unique_ptr<VolumeReader> open_nrrd_volume(const Path& path, VolumeChoice choice);

}  // namespace reprise
