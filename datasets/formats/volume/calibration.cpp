#include "datasets/formats/volume/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace reprise {
namespace {

class CalibratedReader final : public VolumeReader {
 public:
  CalibratedReader(std::unique_ptr<VolumeReader> stored, Calibration calibration)
      : stored_(std::move(stored)), apply_(std::move(calibration.apply)) {
    extent = stored_->extent;
    axes = stored_->axes;
    voxel_size = stored_->voxel_size;
    notes = std::exchange(stored_->notes, {});
    if (size_of(stored_->type) <= 2) table_.resize(std::size_t{1} << 8 * size_of(stored_->type));
    for (std::size_t k = 0; k < table_.size(); ++k) table_[k] = apply_(static_cast<double>(k));
    // Comparisons with a threshold are exact, so single precision serves only if it rounds nothing.
    const auto fits_float = [](double value) {
      return std::abs(value) < 1e38 && static_cast<float>(value) == value;
    };
    type = !table_.empty() && std::ranges::all_of(table_, fits_float) ? VoxelType::F32 : VoxelType::F64;
  }

  void read(int planes, std::byte* voxels) override {
    stored_->read(planes, voxels);
    std::ranges::move(std::exchange(stored_->notes, {}), std::back_inserter(notes));
    with_voxel_type(stored_->type, [&]<class Stored>(Stored) {
      if (type == VoxelType::F32) {
        convert<Stored, float>(voxels, planes * extent.plane());
      } else {
        convert<Stored, double>(voxels, planes * extent.plane());
      }
    });
  }

 private:
  // Last first, so that no value is overwritten before it is read.
  template <class Stored, class Voxel>
  void convert(std::byte* voxels, std::int64_t count) const {
    for (std::int64_t k = count - 1; k >= 0; --k) {
      Stored stored{};
      std::memcpy(&stored, voxels + k * sizeof stored, sizeof stored);
      const auto value = static_cast<Voxel>(
          std::is_integral_v<Stored> ? table_[static_cast<std::size_t>(stored)] : apply_(stored));
      std::memcpy(voxels + k * sizeof value, &value, sizeof value);
    }
  }

  std::unique_ptr<VolumeReader> stored_;
  std::function<double(double)> apply_;
  std::vector<double> table_;  // For each stored value, if they are of 8 or 16 bits.
};

}  // namespace

Calibration Calibration::linear(double offset, double slope) {
  if (offset == 0 && slope == 1) return {};
  return {[=](double stored) { return offset + slope * stored; },
          fmt::format("{:.9g} + {:.9g} * stored", offset, slope)};
}

std::unique_ptr<VolumeReader> calibrated(std::unique_ptr<VolumeReader> stored, Calibration calibration,
                                         const Path& source) {
  if (!calibration.apply) return stored;
  stored->notes.push_back(source.string() + ": thresholds apply to its calibrated values, " +
                          calibration.formula);
  return std::make_unique<CalibratedReader>(std::move(stored), std::move(calibration));
}

}  // namespace reprise
