// The samples of a filterbank that is larger than memory.
#pragma once

#include <span>

#include "datasets/observation.hpp"
#include "support/file_descriptor.hpp"
#include "support/files.hpp"

namespace reprise {

/// A scratch file that holds one whole channel after another, and a window of memory through which they are
/// read and written. The file has no name, so it ends with the process, however that ends. It is not mapped,
/// as a mapping would count against `ulimit -v`, and would turn a full disk into a signal. Every failure is
/// an InputError. One thread may use it at a time.
class ChannelFile {
 public:
  /// Claims the room in `folder` for the samples of `filterbank`. The window is larger than `window_bytes` if
  /// that would not hold one channel, or the shortest slab.
  ChannelFile(Path folder, const Observation& filterbank, bool has_bytes, std::size_t window_bytes);

  [[nodiscard]] bool has_bytes() const { return has_bytes_; }
  [[nodiscard]] std::size_t window_bytes() const { return window_.size(); }

  /// The window as room for as many spectra as it holds, from time `first` on.
  TimeSlab slab_from(int first);
  void write(const TimeSlab& slab);

  /// Reads the channels from `first` up to `end`, or as many of them as the window holds.
  EditableWindow read(int first, int end);
  void write(const EditableWindow& window);

 private:
  [[nodiscard]] std::size_t bytes_of(std::size_t samples) const {
    return samples * (has_bytes_ ? 1 : sizeof(float));
  }
  [[nodiscard]] std::size_t start_of(int channel) const { return bytes_of(samples_) * channel; }
  /// `cause` is 0 or an error number.
  void require_success(int cause) const;

  Path folder_;
  int channels_;
  int samples_;
  bool has_bytes_;
  FileDescriptor file_;
  HostArray<std::uint8_t> window_;
};

}  // namespace reprise
