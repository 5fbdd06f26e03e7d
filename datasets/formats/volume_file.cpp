#include "datasets/formats/volume_file.hpp"

#include "datasets/formats/binary_header.hpp"
#include "datasets/formats/fits.hpp"
#include "datasets/formats/other_formats.hpp"
#include "datasets/formats/raster/raster.hpp"
#include "datasets/formats/volume/byte_stream.hpp"
#include "datasets/formats/volume/readers.hpp"
#include "datasets/formats/volume/slice_folder.hpp"
#include "datasets/formats/volume/text_header.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {

Extent VolumeReader::shape() const {
  std::array<int, 3> sides{};
  sides[axes[0]] = extent.x;
  sides[axes[1]] = extent.y;
  sides[axes[2]] = extent.z;
  return {sides[0], sides[1], sides[2]};
}

std::unique_ptr<VolumeReader> open_volume(const Path& path, VolumeChoice choice) {
  if (names_slices(path)) {
    refuse_other_format(path);
    return open_slices(path, choice);
  }
  const Path file = split_file_part(path).file;
  require_readable(file);
  if (starts_as_fits(file)) return open_fits_volume(path, choice);
  require_readable(path);  // Only FITS has parts.
  // These voxels have no header of their own, so their first bytes say nothing.
  if (const auto header = nifti_header_beside(file)) return open_nifti_volume(*header, choice);
  const BinaryHeader start{read_expanded_start(file, 1024)};
  if (starts_as_nifti(start)) return open_nifti_volume(path, choice);
  if (starts_as_mrc(start, file)) return open_mrc_volume(path, choice);
  if (is_gzipped(file))
    throw InputError(path.string() + ": is gzipped, and not NIfTI, MRC or FITS; expand it first");
  if (start.has(0, "\x93NUMPY")) return open_npy_volume(path, /*allows_a_line=*/false, choice);
  if (starts_as_nrrd(start)) return open_nrrd_volume(path, choice);
  if (starts_as_metaimage(start)) return open_metaimage_volume(path, choice);
  if (find_decoder(path)) return open_slices(path, choice);
  throw InputError(
      path.string() +
      ": is not TIFF or another picture, MRC, NRRD, NIfTI, MetaImage, .npy or FITS; `reprise minkowski` "
      "reads raw voxels if given their shape and type");
}

std::optional<Path> other_file_of_volume(const Path& path) {
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return std::nullopt;
  try {
    if (auto header = nifti_header_beside(path)) return header;
    const BinaryHeader start{read_expanded_start(path, 1024)};
    if (starts_as_nifti(start)) return nifti_image_beside(path);
    const bool is_nrrd = starts_as_nrrd(start);
    if (!is_nrrd && !starts_as_metaimage(start)) return std::nullopt;
    const std::string key = is_nrrd ? "datafile" : "elementdatafile";
    TextHeader header(path);
    header.read(is_nrrd ? ':' : '=', is_nrrd ? "" : key);
    if (!header.has(key) || lower_case(header.text(key)) == "local") return std::nullopt;
    return header.data_file(key);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Volume read_volume(VolumeReader& reader) {
  Volume stored(reader.extent, reader.type);
  reader.read(stored.extent.z, stored.bytes.data());
  if (reader.axes == x_fastest) return stored;
  Volume volume(reader.shape(), stored.type);
  with_voxel_type(stored.type, [&]<class T>(T) {
    T* next = volume.as<T>();
    const AxisOrder axes = reader.axes;
    std::array<int, 3> at{};
    for (at[2] = 0; at[2] < volume.extent.z; ++at[2]) {
      for (at[1] = 0; at[1] < volume.extent.y; ++at[1]) {
        for (at[0] = 0; at[0] < volume.extent.x; ++at[0])
          *next++ = stored.as<T>()[stored.extent.index(at[axes[0]], at[axes[1]], at[axes[2]])];
      }
    }
  });
  return volume;
}

}  // namespace reprise
