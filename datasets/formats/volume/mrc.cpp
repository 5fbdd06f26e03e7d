// MRC and CCP4 maps, as MRC2014 and IMOD define them: a header of 1024 bytes, an extended header, and the
// voxels. The header is a few fixed fields, for which Debian and conda-forge share no small library.
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "datasets/formats/volume/array.hpp"
#include "datasets/formats/volume/readers.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

constexpr int mrc_header_bytes = 1024;

class MrcHeader : BinaryHeader {
 public:
  explicit MrcHeader(const BinaryHeader& start) : BinaryHeader(start) {
    // Many programs leave the machine's stamp empty or wrong. A small number tells the byte order.
    for (const std::size_t offset : {64, 12, 8}) {
      if (at<std::uint32_t>(offset) == 0) continue;
      big_endian = at<std::uint32_t>(offset) > 0xffff && at<std::uint16_t>(offset) == 0;
      break;
    }
  }

  [[nodiscard]] bool is_plausible() const {
    return std::min({word(1), word(2), word(3)}) > 0 && word(4) >= 0 && word(4) <= 101;
  }

  [[nodiscard]] StoredArray array(const Path& path) const {
    const std::map<int, StoredType> modes{{0, {has_signed_bytes() ? 'i' : 'u', 1}},
                                          {1, {'i', 2}},
                                          {2, {'f', 4}},
                                          {6, {'u', 2}},
                                          {12, {'f', 2}},
                                          {16, {'u', 1}},
                                          {101, {'u', 1}}};
    const int mode = word(4);
    if (!modes.contains(mode))
      throw InputError(fmt::format(
          "{}: is MRC of mode {}, {}", path.string(), mode,
          mode == 3 || mode == 4 ? "a Fourier transform; save it in real space" : "which is not known"));
    if (word(24) < 0) throw InputError(path.string() + ": its extended header has a negative length");
    // These space groups mark a stack of volumes.
    const bool is_stack = word(23) > 400 && word(23) <= 630 && word(10) > 0 && word(3) % word(10) == 0;
    StoredArray array{.file = path,
                      .encoding = is_gzipped(path) ? Encoding::Deflate : Encoding::Raw,
                      .skipped = 1.0 * mrc_header_bytes + word(24),
                      .extent = checked_extent(word(1), word(2), word(is_stack ? 10 : 3), path),
                      .stored = modes.at(mode),
                      .half_bytes = mode == 101,
                      .channels = mode == 16 ? colour_channels(3) : Channels{},
                      .frames = is_stack ? 1.0 * word(3) / word(10) : 1};
    array.stored.big_endian = big_endian;
    return array;
  }

  [[nodiscard]] AxisOrder axes() const {
    const AxisOrder stated{word(17), word(18), word(19)};
    if (!std::ranges::is_permutation(stated, AxisOrder{1, 2, 3})) return x_fastest;
    return {stated[0] - 1, stated[1] - 1, stated[2] - 1};
  }

  // The cell and its divisions are along x, y and z, whatever the order of the voxels.
  [[nodiscard]] std::optional<VoxelSize> voxel_size() const {
    std::array<double, 3> sides{};
    bool sheared = false;
    for (int axis = 0; axis < 3; ++axis) {
      if (word(8 + axis) > 0) sides[axis] = round_to_digits(real(11 + axis) / word(8 + axis), 7);
      sheared = sheared || (real(14 + axis) != 0 && std::abs(real(14 + axis) - 90) > 0.5);
    }
    auto size = VoxelSize::of_sides(sides, {"Å"});
    if (size) size->sheared = sheared;
    return size;
  }

 private:
  // The standard numbers the header's words from 1.
  [[nodiscard]] int word(int number) const { return at<std::int32_t>(4 * (number - 1)); }
  [[nodiscard]] double real(int number) const { return at<float>(4 * (number - 1)); }

  // The standard's bytes are signed. IMOD has a flag, and older programs give themselves away by the largest
  // value that they record.
  [[nodiscard]] bool has_signed_bytes() const {
    constexpr int imod_stamp = 1146047817;
    if (word(39) == imod_stamp) return word(40) % 2 != 0;
    return real(20) < 0 || real(21) <= 127;
  }
};

}  // namespace

bool starts_as_mrc(const BinaryHeader& start, const Path& name) {
  const Path plain = lower_case(name.extension()) == ".gz" ? name.stem() : name;
  const bool named = std::ranges::count(split(".mrc .mrcs .map .ccp4 .rec .st .ali", " "),
                                        lower_case(plain.extension())) > 0;
  return (named || start.has(208, "MAP")) && MrcHeader(start).is_plausible();
}

std::unique_ptr<VolumeReader> open_mrc_volume(const Path& path, VolumeChoice choice) {
  const MrcHeader header({read_expanded_start(path, mrc_header_bytes)});
  auto reader = open_array(header.array(path), choice);
  reader->axes = header.axes();
  reader->voxel_size = header.voxel_size();
  return reader;
}

}  // namespace reprise
