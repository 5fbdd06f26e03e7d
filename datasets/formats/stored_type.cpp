#include "datasets/formats/stored_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <regex>

#include "support/half.hpp"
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
      Conversion{'f', 2, VoxelType::F32, widen<Half, float>},
      Conversion{'f', 4, VoxelType::F32, widen<float, float>},
      Conversion{'f', 8, VoxelType::F64, widen<double, double>}};
  for (const Conversion& conversion : conversions) {
    if (conversion.kind == stored.kind && conversion.bytes == stored.bytes) return &conversion;
  }
  return nullptr;
}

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

}  // namespace reprise
