// NIfTI-1, NIfTI-2 and their forerunner Analyze: a header of fixed fields, with the voxels behind it or in an
// .img file beside it. The reference library is not in conda-forge.
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "datasets/formats/volume/array.hpp"
#include "datasets/formats/volume/calibration.hpp"
#include "datasets/formats/volume/readers.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

constexpr int nifti_1_bytes = 348;
constexpr int nifti_2_bytes = 540;

// The two versions have the same fields, at other offsets and of other widths.
class NiftiHeader : BinaryHeader {
 public:
  explicit NiftiHeader(const BinaryHeader& start) : BinaryHeader(start) {
    big_endian = at<std::uint16_t>(0) == 0;
    second_ = length() == nifti_2_bytes;
    analyze_ = !second_ && !has(344, "n+1") && !has(344, "ni1");
  }

  [[nodiscard]] bool is_valid() const {
    if (second_) return has(4, "n+2") || has(4, "ni2");
    return length() == nifti_1_bytes && dim(0) >= 1 && dim(0) <= 7;
  }
  [[nodiscard]] bool is_whole() const { return std::ssize(bytes) >= length(); }
  [[nodiscard]] bool holds_voxels() const { return has(second_ ? 4 : 344, "n+"); }

  [[nodiscard]] StoredArray array(const Path& path, const Path& voxels) const {
    const std::map<int, StoredType> types{{2, {'u', 1}},    {4, {'i', 2}},    {8, {'i', 4}},
                                          {16, {'f', 4}},   {64, {'f', 8}},   {128, {'u', 1}},
                                          {256, {'i', 1}},  {512, {'u', 2}},  {768, {'u', 4}},
                                          {1024, {'i', 8}}, {1280, {'u', 8}}, {2304, {'u', 1}}};
    if (!types.contains(datatype()))
      throw InputError(
          fmt::format("{}: has NIfTI's data type {}, which is not read; save integers, float32 or float64",
                      path.string(), datatype()));
    const auto side = [&](int axis) {
      return axis <= dim(0) && (axis <= 3 || dim(axis) > 0) ? dim(axis) : 1;
    };
    const double offset = second_ ? static_cast<double>(at<std::int64_t>(168)) : at<float>(108);
    // Some programs leave the offset at 0. The voxels then follow the header and its four bytes of flags.
    StoredArray array{.file = voxels,
                      .encoding = lower_case(voxels.extension()) == ".gz" || holds_voxels()
                                      ? encoding_of(voxels)
                                      : Encoding::Raw,
                      .skipped = offset > 0 ? std::floor(offset) : (holds_voxels() ? length() + 4 : 0),
                      .extent = checked_extent(side(1), side(2), side(3), path),
                      .stored = types.at(datatype()),
                      .channels = is_colour() ? colour_channels(datatype() == 128 ? 3 : 4) : Channels{},
                      .frames = side(4),
                      .outer_channels = side(5) * side(6) * side(7)};
    array.stored.big_endian = big_endian;
    return array;
  }

  [[nodiscard]] Calibration calibration() const {
    const double slope = real(112, 176, 0);
    const double offset = real(112, 176, 1);
    if (slope == 0 || !std::isfinite(slope) || is_colour()) return {};
    return Calibration::linear(std::isfinite(offset) ? offset : 0, slope);
  }

  // The sform is the affine that readers prefer, and can alone show a shear. Where it agrees with pixdim,
  // that has the sizes without the rounding of a rotation.
  [[nodiscard]] std::optional<VoxelSize> voxel_size() const {
    const std::array<std::string, 3> unit{std::array{"", "m", "mm", "µm", "", "", "", ""}.at(
        analyze_ ? 0 : (second_ ? at<std::uint32_t>(500) : at<std::uint8_t>(123)) % 8)};
    std::array<double, 3> sides{};
    std::array<std::array<double, 3>, 3> steps{};
    for (int axis = 0; axis < 3; ++axis) {
      sides[axis] = rounded(real(76, 104, 1 + axis));
      for (int row = 0; row < 3; ++row) steps[axis][row] = rounded(real(280, 400, 4 * row + axis));
    }
    const bool has_sform = !analyze_ && (second_ ? at<std::int32_t>(348) : at<std::int16_t>(254)) > 0;
    auto stated = VoxelSize::of_sides(sides, unit);
    auto mapped = has_sform ? VoxelSize::of_steps(steps, unit) : std::nullopt;
    const auto agree = [](double first, double second) { return std::abs(first - second) <= 1e-4 * first; };
    if (!mapped || (stated && !mapped->sheared && std::ranges::equal(stated->sides, mapped->sides, agree)))
      return stated;
    return mapped;
  }

 private:
  static Encoding encoding_of(const Path& file) {
    return is_gzipped(file) ? Encoding::Deflate : Encoding::Raw;
  }

  [[nodiscard]] int length() const { return at<std::int32_t>(0); }
  [[nodiscard]] int datatype() const { return at<std::int16_t>(second_ ? 12 : 70); }
  [[nodiscard]] bool is_colour() const { return datatype() == 128 || datatype() == 2304; }
  [[nodiscard]] double dim(int index) const {
    return second_ ? static_cast<double>(at<std::int64_t>(16 + 8 * index)) : at<std::int16_t>(40 + 2 * index);
  }
  // An element of an array of reals, by the array's offset in each version.
  [[nodiscard]] double real(std::size_t in_first, std::size_t in_second, std::size_t index) const {
    return second_ ? at<double>(in_second + 8 * index) : at<float>(in_first + 4 * index);
  }
  [[nodiscard]] double rounded(double size) const { return second_ ? size : round_to_digits(size, 7); }

  bool second_ = false;
  bool analyze_ = false;
};

// The file of the same name with `to` in place of the ending `from`. Either may be gzipped or in capitals.
std::optional<Path> partner_of(const Path& file, const std::string& from, std::string to) {
  Path plain = file;
  if (lower_case(plain.extension()) == ".gz") plain.replace_extension();
  if (lower_case(plain.extension()) != from) return std::nullopt;
  if (plain.extension() != from)
    std::ranges::transform(to, to.begin(), [](unsigned char c) { return std::toupper(c); });
  for (const char* ending : {"", ".gz"}) {
    Path partner = Path(plain).replace_extension(to + ending);
    if (std::error_code absent; std::filesystem::is_regular_file(partner, absent)) return partner;
  }
  return std::nullopt;
}

}  // namespace

bool starts_as_nifti(const BinaryHeader& start) { return NiftiHeader(start).is_valid(); }

std::optional<Path> nifti_header_beside(const Path& image) {
  auto header = partner_of(image, ".img", ".hdr");
  if (!header || !starts_as_nifti({read_expanded_start(*header, nifti_2_bytes)})) return std::nullopt;
  return header;
}

std::optional<Path> nifti_image_beside(const Path& header) { return partner_of(header, ".hdr", ".img"); }

std::unique_ptr<VolumeReader> open_nifti_volume(const Path& path, VolumeChoice choice) {
  const NiftiHeader header({read_expanded_start(path, nifti_2_bytes)});
  if (!header.is_whole()) throw InputError(path.string() + ": the file is truncated");
  const auto voxels = header.holds_voxels() ? path : nifti_image_beside(path);
  if (!voxels)
    throw InputError(path.string() + ": is only a header, and there is no .img file of the same name");
  auto reader = open_array(header.array(path, *voxels), choice);
  reader->voxel_size = header.voxel_size();
  return calibrated(std::move(reader), header.calibration(), path);
}

}  // namespace reprise
