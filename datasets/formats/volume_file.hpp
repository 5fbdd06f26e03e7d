// Volumes in files: TIFF stacks, .npy, FITS cubes and raw. Every failure is an InputError that names the
// file.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "datasets/volume.hpp"
#include "support/files.hpp"

namespace reprise {

/// How a file stores a voxel.
struct StoredType {
  char kind = 'u';  ///< 'u' for unsigned, 'i' for signed, 'f' for real.
  int bytes = 1;
  bool big_endian = false;

  /// From a name such as "u16", "uint16" or "float32".
  static std::optional<StoredType> named(const std::string& name);

  [[nodiscard]] bool is_supported() const;
  /// The smallest type that holds every value. Integers beyond 2^53 are rounded.
  [[nodiscard]] VoxelType voxel_type() const;
  /// Turns `count` stored values at the start of `voxels` into voxels, which never take less room.
  void convert_in_place(std::byte* voxels, std::int64_t count) const;
  bool operator==(const StoredType&) const = default;
};

/// What a file without a header holds.
struct RawFormat {
  Extent extent;
  StoredType stored;
  std::uint64_t offset = 0;
};

/// Gives a volume's planes in order, so that it need not fit in memory.
class VolumeReader {
 public:
  VolumeReader() = default;
  VolumeReader(const VolumeReader&) = delete;
  VolumeReader& operator=(const VolumeReader&) = delete;
  virtual ~VolumeReader() = default;

  /// Writes the next `planes` planes, of `type`, to `voxels`.
  virtual void read(int planes, std::byte* voxels) = 0;

  Extent extent;  ///< As stored.
  VoxelType type = VoxelType::U8;
  bool x_and_z_exchanged = false;  ///< The file stores z fastest, as Fortran's order does.
  std::vector<std::string> notes;  ///< What was assumed, for the user to see.
};

/// A file is known by its first bytes, not its name. A folder holds TIFF slices.
std::unique_ptr<VolumeReader> open_volume(const Path& path);

/// Refuses a file that is too short. One that is too long is refused only if `must_fill_file`.
std::unique_ptr<VolumeReader> open_raw_volume(const Path& path, const RawFormat& format, bool must_fill_file);
/// An array with one axis is refused unless `allows_a_line`.
std::unique_ptr<VolumeReader> open_npy_volume(const Path& path, bool allows_a_line = false);
std::unique_ptr<VolumeReader> open_tiff_volume(const Path& path);
std::unique_ptr<VolumeReader> open_fits_volume(const Path& path);

/// All of it, with x running fastest.
Volume read_volume(VolumeReader& reader);

void write_npy(const Path& path, const Volume& volume);

}  // namespace reprise
