#include "datasets/formats/volume/array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reprise/errors.hpp"

namespace reprise {
namespace {

class ArrayReader final : public VolumeReader {
 public:
  ArrayReader(const StoredArray& array, std::uint64_t skipped, int channel)
      : array_(array),
        stream_(open_stream(array.file, array.start, array.encoding)),
        skipped_(skipped),
        planes_left_(array.extent.z),
        reducer_(array.file, array.channels, array.stored.voxel_type(),
                 array.stored.kind == 'u' && array.stored.bytes <= 2 ? (1 << 8 * array.stored.bytes) - 1 : 1,
                 channel) {
    extent = array.extent;
    type = array.stored.voxel_type();
  }

  void read(int planes, std::byte* voxels) override {
    stream_->skip(std::exchange(skipped_, 0));
    if (array_.half_bytes) {
      read_half_bytes(std::int64_t{planes} * extent.y, voxels);
    } else if (array_.channels.count > 1) {
      read_channels(planes * extent.plane(), voxels);
    } else {
      read_samples(planes * extent.plane(), voxels);
    }
    planes_left_ -= planes;
    if (planes_left_ == 0) stream_->verify();
  }

 private:
  void read_samples(std::int64_t count, std::byte* samples) {
    stream_->read(samples, count * array_.stored.bytes);
    array_.stored.convert_in_place(samples, count);
  }

  void read_half_bytes(std::int64_t rows, std::byte* voxels) {
    for (; rows > 0; --rows, voxels += extent.x) {
      stream_->read(voxels, (extent.x + 1) / 2);
      for (int x = extent.x - 1; x >= 0; --x) voxels[x] = voxels[x / 2] >> (x % 2 * 4) & std::byte{15};
    }
  }

  void read_channels(std::int64_t count, std::byte* voxels) {
    const std::int64_t at_once = std::max((1 << 16) / array_.channels.count, 1);
    std::vector<std::byte> samples(at_once * array_.channels.count * size_of(type));
    for (std::int64_t done = 0; done < count; done += at_once) {
      const std::int64_t part = std::min(at_once, count - done);
      read_samples(part * array_.channels.count, samples.data());
      if (reducer_.reduce(samples.data(), part, voxels + done * size_of(type)) &&
          !std::exchange(faded_, true))
        notes.push_back(array_.file.string() + ChannelReducer::transparency_note);
    }
  }

  StoredArray array_;
  std::unique_ptr<ByteStream> stream_;
  std::uint64_t skipped_;
  int planes_left_;
  ChannelReducer reducer_;
  bool faded_ = false;
};

std::string shortfall(const StoredArray& array, double needed) {
  return fmt::format("{}: has {} bytes, but {} x {} x {} voxels of {} bits need {:.0f}", array.file.string(),
                     std::filesystem::file_size(array.file), array.extent.x, array.extent.y, array.extent.z,
                     array.half_bytes ? 4 : 8 * array.stored.bytes * array.channels.count, needed);
}

}  // namespace

std::unique_ptr<VolumeReader> open_array(const StoredArray& array, VolumeChoice choice) {
  require_readable(array.file);
  const double row_bytes =
      array.half_bytes ? pieces(array.extent.x, 2) : 1.0 * array.extent.x * array.stored.bytes;
  const double volume_bytes = row_bytes * array.extent.rows() * array.channels.count;
  const double all_bytes = volume_bytes * array.frames * array.outer_channels;
  const double size = static_cast<double>(std::filesystem::file_size(array.file)) - array.start;
  if (array.skipped < 0 && (array.skipped != -1 || array.encoding != Encoding::Raw))
    throw InputError(array.file.string() + ": the number of bytes before its voxels is not valid");
  const double skipped = array.skipped < 0 ? std::max(size - all_bytes, 0.0) : array.skipped;
  if (skipped + all_bytes > size * largest_expansion(array.encoding))
    throw InputError(shortfall(array, array.start + skipped + all_bytes) + ": it is truncated");

  const bool outer = array.outer_channels > 1;
  const double index =
      chosen_index(array.file, "frame", array.frames, choice.frame) +
      (outer ? array.frames * chosen_index(array.file, "channel", array.outer_channels, choice.channel) : 0);
  return std::make_unique<ArrayReader>(array, static_cast<std::uint64_t>(skipped + index * volume_bytes),
                                       outer ? 0 : choice.channel);
}

std::unique_ptr<VolumeReader> open_raw_volume(const Path& path, const RawFormat& format) {
  require_readable(path);
  const StoredArray array{
      .file = path, .start = format.offset, .extent = format.extent, .stored = format.stored};
  const std::uint64_t needed = format.offset + format.extent.voxels() * format.stored.bytes;
  const std::uint64_t size = std::filesystem::file_size(path);
  if (size != needed) {
    throw InputError(shortfall(array, static_cast<double>(needed)) +
                     (size > needed ? ": check the shape, the type and the offset"
                                    : ": it is truncated, or the shape or type is wrong"));
  }
  return open_array(array, {});
}

}  // namespace reprise
