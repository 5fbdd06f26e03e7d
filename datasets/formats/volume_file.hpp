// Volumes in files: stacks and folders of pictures, MRC, NRRD, NIfTI, MetaImage, .npy, FITS cubes and raw.
// Every failure is an InputError that names the file.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "datasets/formats/stored_type.hpp"
#include "datasets/formats/voxel_size.hpp"
#include "datasets/volume.hpp"
#include "support/files.hpp"

namespace reprise {

/// What a file without a header holds.
struct RawFormat {
  Extent extent;
  StoredType stored;
  std::uint64_t offset = 0;
};

/// Which volume of a file that holds several, counted from 1. At 0, the file must leave no choice.
struct VolumeChoice {
  int channel = 0;
  int frame = 0;
};

/// For a file's columns, rows and planes, the axis along which each is counted: 0 for x, 1 for y and 2 for z.
using AxisOrder = std::array<int, 3>;
constexpr AxisOrder x_fastest{0, 1, 2};

/// Gives a volume's planes in order, so that it need not fit in memory.
class VolumeReader {
 public:
  VolumeReader() = default;
  VolumeReader(const VolumeReader&) = delete;
  VolumeReader& operator=(const VolumeReader&) = delete;
  virtual ~VolumeReader() = default;

  /// Writes the next `planes` planes, of `type`, to `voxels`. The file's calibration of values is applied.
  virtual void read(int planes, std::byte* voxels) = 0;

  /// The voxels along x, y and z.
  [[nodiscard]] Extent shape() const;

  Extent extent;  ///< As stored.
  VoxelType type = VoxelType::U8;
  AxisOrder axes = x_fastest;
  std::optional<VoxelSize> voxel_size;
  std::vector<std::string> notes;  ///< What was assumed, for the user to see. Reading may add more.
};

/// A file is known by its first bytes where its format has any. A folder holds slices, and so does a pattern
/// such as "scan/rec*.png".
std::unique_ptr<VolumeReader> open_volume(const Path& path, VolumeChoice choice = {});

/// The second file of a volume whose header and voxels are apart. It is empty for any other file, and for one
/// that open_volume() would refuse for its header.
std::optional<Path> other_file_of_volume(const Path& path);

/// Refuses a file that is too short or too long.
std::unique_ptr<VolumeReader> open_raw_volume(const Path& path, const RawFormat& format);
/// An array with one axis is refused unless `allows_a_line`.
std::unique_ptr<VolumeReader> open_npy_volume(const Path& path, bool allows_a_line = false,
                                              VolumeChoice choice = {});

/// All of it, with x running fastest.
Volume read_volume(VolumeReader& reader);

void write_npy(const Path& path, const Volume& volume);

}  // namespace reprise
