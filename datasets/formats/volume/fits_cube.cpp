#include <fmt/format.h>

#include "datasets/formats/fits.hpp"
#include "datasets/formats/volume/channels.hpp"
#include "datasets/formats/volume/readers.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// Angles on the sky, frequencies and velocities have implied units, and are no lengths in a volume.
bool is_sky_or_spectrum(const std::string& axis_type) {
  const std::string name = lower_case(axis_type.substr(0, std::min<std::size_t>(4, axis_type.find('-'))));
  return std::ranges::count(
             split("ra dec glon glat elon elat hpln hplt freq ener wavn vrad wave vopt zopt awav velo "
                   "felo beta stok time",
                   " "),
             name) > 0;
}

// From the CD matrix, or else from CDELT and the PC matrix.
std::optional<VoxelSize> cube_voxel_size(const FitsHeader& header) {
  const bool has_cd = !header.keys_like("CD[1-3]_[1-3]").empty();
  std::array<std::array<double, 3>, 3> steps{};
  std::array<std::string, 3> units;
  for (int i = 1; i <= 3; ++i) {
    if (is_sky_or_spectrum(header.text(fmt::format("CTYPE{}", i)).value_or(""))) return std::nullopt;
    units[i - 1] = header.text(fmt::format("CUNIT{}", i)).value_or("");
    const auto scale = header.number(fmt::format("CDELT{}", i));
    for (int j = 1; j <= 3; ++j) {
      const auto cd = header.number(fmt::format("CD{}_{}", i, j));
      const double pc = header.number(fmt::format("PC{}_{}", i, j)).value_or(i == j ? 1 : 0);
      steps[j - 1][i - 1] = has_cd ? cd.value_or(0) : scale.value_or(0) * pc;
    }
  }
  return VoxelSize::of_steps(steps, units);
}

// Reals, as a BLANK voxel is NaN.
class FitsCube final : public VolumeReader {
 public:
  explicit FitsCube(const Path& path) : file_(path, FitsReader::Kind::Cube) {
    extent = {file_.width(), file_.height(), file_.depth()};
    type = file_.is_exact_in_float() ? VoxelType::F32 : VoxelType::F64;
    if (!file_.choice().empty()) notes.push_back(path.string() + ": " + file_.choice());
    const FitsHeader header = file_.header();
    voxel_size = cube_voxel_size(header);
    if (!voxel_size && !header.keys_like("CDELT1|CD1_1").empty())
      notes.push_back(path.string() + ": its axes are not three lengths, so it gives no voxel size");
  }

  void read(int planes, std::byte* voxels) override {
    const std::size_t count = planes * extent.plane();
    if (type == VoxelType::F32) {
      file_.read(std::span(reinterpret_cast<float*>(voxels), count), done_);
    } else {
      file_.read(std::span(reinterpret_cast<double*>(voxels), count), done_);
    }
    done_ += planes * extent.plane();
  }

 private:
  FitsReader file_;
  std::int64_t done_ = 0;
};

}  // namespace

std::unique_ptr<VolumeReader> open_fits_volume(const Path& path, VolumeChoice choice) {
  chosen_index(path, "channel", 1, choice.channel);
  chosen_index(path, "frame", 1, choice.frame);
  return std::make_unique<FitsCube>(path);
}

}  // namespace reprise
