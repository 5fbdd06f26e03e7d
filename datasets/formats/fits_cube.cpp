#include "datasets/formats/fits.hpp"
#include "datasets/formats/volume_file.hpp"

namespace reprise {
namespace {

// Reals, as a BLANK voxel is NaN.
class FitsCube final : public VolumeReader {
 public:
  explicit FitsCube(const Path& path) : file_(path, FitsReader::Kind::Cube) {
    extent = {file_.width(), file_.height(), file_.depth()};
    type = file_.is_exact_in_float() ? VoxelType::F32 : VoxelType::F64;
    if (!file_.choice().empty()) notes.push_back(path.string() + ": " + file_.choice());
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

std::unique_ptr<VolumeReader> open_fits_volume(const Path& path) { return std::make_unique<FitsCube>(path); }

}  // namespace reprise
