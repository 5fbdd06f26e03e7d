// A volume from the pages of one picture file, or of every slice in a folder.
#include <utility>

#include "datasets/formats/raster/orientation.hpp"
#include "datasets/formats/volume/channels.hpp"
#include "datasets/formats/volume/readers.hpp"
#include "datasets/formats/volume/slice_survey.hpp"
#include "datasets/shade_range.hpp"

namespace reprise {
namespace {

class SliceStack final : public VolumeReader {
 public:
  SliceStack(const Path& source, VolumeChoice choice) : survey_(source, choice) {
    extent = survey_.extent;
    type = survey_.type;
    voxel_size = survey_.voxel_size;
    notes = survey_.notes;
  }

  [[nodiscard]] const Calibration& calibration() const { return survey_.calibration; }

  void read(int planes, std::byte* voxels) override {
    for (int k = 0; k < planes; ++k, voxels += extent.plane() * size_of(type)) {
      advance();
      read_slice(voxels);
    }
  }

 private:
  void advance() {
    if (file_ == nullptr || next_slice_ == file_->count) {
      file_ = &survey_.files.at(next_file_++);
      decoder_ = file_->open();
      next_slice_ = 0;
    }
    file_->move_to(next_slice_++, *decoder_);
    if (!survey_.fits(decoder_->page())) decoder_->fail("changed while it was in use");
  }

  void read_slice(std::byte* voxels) {
    const Raster& page = decoder_->page();
    const int orientation = survey_.turned ? page.orientation : 1;
    if (orientation != 1) unturned_.resize(extent.plane() * size_of(type));
    std::byte* const values = orientation != 1 ? unturned_.data() : voxels;
    if (page.channels.count == 1) {
      chosen_index(file_->path, "channel", 1, file_->channel);
      decoder_->read(values);
    } else {
      if (samples_.size() < page.bytes())
        require_memory(static_cast<double>(page.bytes()), "save one channel");
      samples_.resize(page.bytes());
      decoder_->read(samples_.data());
      const ChannelReducer reducer(file_->path, page.channels, page.stored.voxel_type(),
                                   find_opaque(page.picture_of(samples_.data())), file_->channel);
      if (reducer.reduce(samples_.data(), page.pixels(), values) && !std::exchange(faded_, true))
        notes.push_back(file_->path.string() + ChannelReducer::transparency_note);
    }
    // A quirk of one slice is usually in all of them.
    if (!decoder_->notes.empty() && !std::exchange(quirky_, true)) notes.push_back(decoder_->notes.front());
    survey_.values.convert(page, values);
    if (orientation == 1) return;
    with_voxel_type(type, [&]<class T>(T) {
      turn_upright(reinterpret_cast<const T*>(values), page.width, page.height, orientation,
                   reinterpret_cast<T*>(voxels));
    });
  }

  SliceSurvey survey_;
  std::size_t next_file_ = 0;
  const SliceFile* file_ = nullptr;
  std::unique_ptr<Decoder> decoder_;
  std::int64_t next_slice_ = 0;
  HostArray<std::byte> samples_;
  HostArray<std::byte> unturned_;
  bool faded_ = false;
  bool quirky_ = false;
};

}  // namespace

std::unique_ptr<VolumeReader> open_slices(const Path& path, VolumeChoice choice) {
  auto stack = std::make_unique<SliceStack>(path, choice);
  Calibration calibration = stack->calibration();
  return calibrated(std::move(stack), std::move(calibration), path);
}

}  // namespace reprise
