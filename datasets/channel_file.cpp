#include "datasets/channel_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>

#include "reprise/errors.hpp"
#include "support/activity.hpp"
#include "support/file_transfer.hpp"

namespace reprise {
namespace {

// Returns 0, or the cause of the failure. A file system that cannot reserve room is only asked for its size.
int claim_room(const FileDescriptor& file, const Path& folder, std::size_t bytes) {
  // Passing this limit would raise a signal.
  if (rlimit most{}; getrlimit(RLIMIT_FSIZE, &most) == 0 && bytes > most.rlim_cur) return EFBIG;
  std::error_code unknown;
  if (const auto space = std::filesystem::space(folder, unknown);
      space.capacity > 0 && space.available < bytes)
    return ENOSPC;
  return fallocate(file.number(), 0, 0, static_cast<off_t>(bytes)) == 0 || errno == EOPNOTSUPP ? 0 : errno;
}

}  // namespace

ChannelFile::ChannelFile(Path folder, const Observation& filterbank, bool has_bytes, std::size_t window_bytes)
    : folder_(std::move(folder)),
      channels_(filterbank.channels()),
      samples_(filterbank.samples),
      has_bytes_(has_bytes) {
  std::string name = folder_ / ".reprise-XXXXXX";
  const int number = mkostemp(name.data(), O_CLOEXEC);
  require_success(number < 0 ? errno : 0);
  file_ = FileDescriptor(number);
  unlink(name.c_str());
  require_success(claim_room(file_, folder_, start_of(channels_)));
  window_.resize(std::max({window_bytes, bytes_of(samples_), bytes_of(TimeSlab::step) * channels_}));
}

void ChannelFile::require_success(int cause) const {
  if (cause == 0) return;
  const char* const remedy = cause == EFBIG ? "raise ulimit -f, or set TMPDIR to a disk that takes such files"
                                            : "set TMPDIR to a folder on a disk with that much room";
  throw InputError(fmt::format(
      "the samples do not fit in memory, and their scratch file of {:.2f} GB in {} failed: {}; {}",
      static_cast<double>(start_of(channels_)) / 1e9, folder_.string(),
      std::generic_category().message(cause), remedy));
}

TimeSlab ChannelFile::slab_from(int first) {
  const std::size_t most = window_.size() / bytes_of(channels_) / TimeSlab::step * TimeSlab::step;
  return {.first = first,
          .end = first + static_cast<int>(std::min<std::size_t>(most, samples_ - first)),
          .bytes = has_bytes_ ? window_.data() : nullptr,
          .values = has_bytes_ ? nullptr : reinterpret_cast<float*>(window_.data())};
}

// Most file systems let only one thread write to a file at a time, so writes are not shared out.
void ChannelFile::write(const TimeSlab& slab) {
  const std::size_t length = bytes_of(slab.length());
  for (int channel = 0; channel < channels_; ++channel) {
    require_success(transfer_all(pwrite, file_, std::span(window_).subspan(channel * length, length),
                                 static_cast<off_t>(start_of(channel) + bytes_of(slab.first))));
  }
}

EditableWindow ChannelFile::read(int first, int end) {
  constexpr std::size_t piece = std::size_t{1} << 20U;
  const ActivityScope activity(Activity::Reading);
  const auto count =
      static_cast<int>(std::min<std::size_t>(window_.size() / bytes_of(samples_), end - first));
  const std::size_t size = start_of(count);
  std::atomic<int> cause = 0;
#pragma omp parallel for if (size > piece)
  for (std::size_t done = 0; done < size; done += piece) {
    const std::span part = std::span(window_).subspan(done, std::min(piece, size - done));
    if (const int failure = transfer_all(pread, file_, part, static_cast<off_t>(start_of(first) + done)))
      cause = failure;
  }
  require_success(cause);
  return {.first = first,
          .end = first + count,
          .samples = samples_,
          .bytes = has_bytes_ ? window_.data() : nullptr,
          .values = has_bytes_ ? nullptr : reinterpret_cast<float*>(window_.data())};
}

void ChannelFile::write(const EditableWindow& window) {
  const ActivityScope activity(Activity::Writing);
  require_success(transfer_all(pwrite, file_, std::span(window_).first(start_of(window.end - window.first)),
                               static_cast<off_t>(start_of(window.first))));
}

}  // namespace reprise
