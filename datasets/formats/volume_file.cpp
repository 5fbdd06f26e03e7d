#include "datasets/formats/volume_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <fstream>
#include <regex>

#include "datasets/formats/fits.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

static_assert(std::endian::native == std::endian::little);

// Last first, so that no value is overwritten before it is read.
template <class Stored, class Voxel>
void widen(std::byte* data, std::int64_t count, bool big_endian) {
  if (std::is_same_v<Stored, Voxel> && !big_endian) return;
  for (std::int64_t i = count - 1; i >= 0; --i) {
    std::array<std::byte, sizeof(Stored)> bytes{};
    std::memcpy(bytes.data(), data + i * sizeof(Stored), sizeof(Stored));
    if (big_endian) std::ranges::reverse(bytes);
    const auto voxel = static_cast<Voxel>(std::bit_cast<Stored>(bytes));
    std::memcpy(data + i * sizeof(Voxel), &voxel, sizeof(Voxel));
  }
}

struct Conversion {
  char kind;
  int bytes;
  VoxelType type;
  void (*convert)(std::byte*, std::int64_t, bool);
};

const Conversion* conversion_of(const StoredType& stored) {
  static constexpr std::array conversions{
      Conversion{'u', 1, VoxelType::U8, widen<std::uint8_t, std::uint8_t>},
      Conversion{'u', 2, VoxelType::U16, widen<std::uint16_t, std::uint16_t>},
      Conversion{'u', 4, VoxelType::F64, widen<std::uint32_t, double>},
      Conversion{'u', 8, VoxelType::F64, widen<std::uint64_t, double>},
      Conversion{'i', 1, VoxelType::F32, widen<std::int8_t, float>},
      Conversion{'i', 2, VoxelType::F32, widen<std::int16_t, float>},
      Conversion{'i', 4, VoxelType::F64, widen<std::int32_t, double>},
      Conversion{'i', 8, VoxelType::F64, widen<std::int64_t, double>},
      Conversion{'f', 4, VoxelType::F32, widen<float, float>},
      Conversion{'f', 8, VoxelType::F64, widen<double, double>}};
  for (const Conversion& conversion : conversions) {
    if (conversion.kind == stored.kind && conversion.bytes == stored.bytes) return &conversion;
  }
  return nullptr;
}

class RawReader final : public VolumeReader {
 public:
  RawReader(const Path& path, const RawFormat& format)
      : path_(path), stored_(format.stored), file_(path, std::ios::binary) {
    extent = format.extent;
    type = stored_.voxel_type();
    file_.seekg(static_cast<std::streamoff>(format.offset));
  }

  void read(int planes, std::byte* voxels) override {
    const std::int64_t count = planes * extent.plane();
    if (!file_.read(reinterpret_cast<char*>(voxels), count * stored_.bytes))
      throw InputError(path_.string() + ": could not be read to its end");
    stored_.convert_in_place(voxels, count);
  }

 private:
  Path path_;
  StoredType stored_;
  std::ifstream file_;
};

}  // namespace

std::optional<StoredType> StoredType::named(const std::string& name) {
  const std::string text = lower_case(name);
  std::smatch parts;
  if (text.size() > 8 || !std::regex_match(text, parts, std::regex("(u|uint|i|int|f|fp|float)(8|16|32|64)")))
    return std::nullopt;
  const StoredType stored{text.front(), std::stoi(parts[2]) / 8};
  return stored.is_supported() ? std::optional(stored) : std::nullopt;
}

bool StoredType::is_supported() const { return conversion_of(*this) != nullptr; }
VoxelType StoredType::voxel_type() const { return conversion_of(*this)->type; }
void StoredType::convert_in_place(std::byte* voxels, std::int64_t count) const {
  conversion_of(*this)->convert(voxels, count, big_endian);
}

std::unique_ptr<VolumeReader> open_raw_volume(const Path& path, const RawFormat& format,
                                              bool must_fill_file) {
  require_readable(path);
  const std::uint64_t needed = format.offset + format.extent.voxels() * format.stored.bytes;
  const std::uint64_t size = std::filesystem::file_size(path);
  if (size < needed || (must_fill_file && size > needed)) {
    throw InputError(fmt::format(
        "{}: has {} bytes, but {} x {} x {} voxels of {} bits need {}: {}", path.string(), size,
        format.extent.x, format.extent.y, format.extent.z, 8 * format.stored.bytes, needed,
        size > needed
            ? "check the shape, the type and the offset"
            : (must_fill_file ? "it is truncated, or the shape or type is wrong" : "it is truncated")));
  }
  return std::make_unique<RawReader>(path, format);
}

std::unique_ptr<VolumeReader> open_volume(const Path& path) {
  if (std::error_code unreachable; std::filesystem::is_directory(path, unreachable))
    return open_tiff_volume(path);
  const Path file = split_file_part(path).file;
  require_readable(file);
  const std::string start = read_start(file, 6);
  if (start.empty()) throw InputError(path.string() + ": the file is empty");
  if (start == "\x93NUMPY") return open_npy_volume(path);
  if (start.starts_with("II") || start.starts_with("MM")) return open_tiff_volume(path);
  if (starts_as_fits(file)) return open_fits_volume(path);
  if (start.starts_with("\x1f\x8b"))
    throw InputError(path.string() + ": is gzipped, and not FITS; expand it first");
  throw InputError(
      path.string() +
      ": not TIFF, .npy or FITS; `reprise minkowski` reads raw voxels if given their shape and type");
}

Volume read_volume(VolumeReader& reader) {
  Volume stored(reader.extent, reader.type);
  reader.read(stored.extent.z, stored.bytes.data());
  if (!reader.x_and_z_exchanged) return stored;
  Volume volume({stored.extent.z, stored.extent.y, stored.extent.x}, stored.type);
  with_voxel_type(stored.type, [&]<class T>(T) {
    T* next = volume.as<T>();
    for (int z = 0; z < volume.extent.z; ++z) {
      for (int y = 0; y < volume.extent.y; ++y) {
        for (int x = 0; x < volume.extent.x; ++x) *next++ = stored.as<T>()[stored.extent.index(z, y, x)];
      }
    }
  });
  return volume;
}

}  // namespace reprise
