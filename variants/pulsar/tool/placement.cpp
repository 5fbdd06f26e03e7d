#include "variants/pulsar/tool/placement.hpp"

#include <fmt/format.h>
#include <linux/magic.h>
#include <omp.h>
#include <sys/vfs.h>

#include "datasets/channel_file.hpp"
#include "reprise/errors.hpp"
#include "support/job_limits.hpp"
#include "support/memory_budget.hpp"
#include "support/memory_room.hpp"
#include "support/page_cache.hpp"
#include "support/scratch.hpp"

namespace reprise::pulsar {
namespace {

// The rest is for small arrays, buffers, candidates, and the rounding of large arrays to huge pages.
constexpr double share_for_large_arrays = 0.9;

double room_for_large_arrays() {
  share_heap_under_address_limit();
  const int threads = omp_get_max_threads() * std::max(omp_get_team_size(1), 1);
  return share_for_large_arrays * memory_room(threads + 2) - 24e6 - 1e6 * threads;
}

double sample_bytes(const Observation& filterbank, bool has_bytes) {
  return (has_bytes ? 1.0 : 4.0) * filterbank.samples * filterbank.channels();
}

// Beside its trials, a search holds the cleaning's measures of each block, each channel's folded profile, and
// up to four series of floats for cleaning, dedispersing, refining or drawing.
double least_working_bytes(const Observation& filterbank, const SearchPlan& plan) {
  return static_cast<double>(plan.batch_within(1) * plan.trial_bytes()) + 16.0 * filterbank.samples +
         (4.0 * Blocks(filterbank.samples).count + 3000) * filterbank.channels();
}

const char* remedy_for(const SearchPlan& plan, bool has_any_room) {
  if (!has_any_room) return "allow more, or use fewer threads";
  if (plan.batch_within(1) > 1) return "lower the batch";
  return plan.settings.zmax > 0 ? "lower zmax or fhi, or split it in time" : "split it in time";
}

bool is_held_in_memory(const Path& folder) {
  struct statfs about{};
  return statfs(folder.c_str(), &about) == 0 && (about.f_type == TMPFS_MAGIC || about.f_type == RAMFS_MAGIC);
}

// Many systems hold /tmp in memory, and keep /var/tmp for large files.
Path folder_on_disk() {
  Path folder = temporary_folder();
  if (!is_held_in_memory(folder)) return folder;
  if (std::getenv("TMPDIR") == nullptr && !is_held_in_memory("/var/tmp")) return "/var/tmp";
  throw InputError(fmt::format(
      "the samples do not fit in memory, and the temporary folder {} is held in memory too; set TMPDIR to a "
      "folder on a disk",
      folder.string()));
}

}  // namespace

// It is measured once, before any job of a batch holds a part. The other jobs there may have the other half.
Placement::Placement() {
  static const double room = room_for_large_arrays();
  room_ = room;
  share_ = PageCache::is_on() ? room / 2 : room;
  // CUDA takes several hundred megabytes of the host's memory, and is not started under a tighter limit.
  if (memory_limit() > 0x1p30) share_ -= std::min(5e8, share_ / 2);
}

void Placement::await_room(const Observation& filterbank, bool has_bytes) const {
  MemoryBudget::reserve(std::min(sample_bytes(filterbank, has_bytes), share_), "a filterbank's samples");
}

double Placement::place(Observation& filterbank, bool has_bytes, const SearchPlan& plan) const {
  const double samples = sample_bytes(filterbank, has_bytes);
  const double working = least_working_bytes(filterbank, plan);
  // Each thread may look for bursts in a channel of its own.
  const double in_memory =
      samples + working + 6.0 * filterbank.samples * std::min(omp_get_max_threads(), filterbank.channels());
  if (in_memory <= share_) return share_ - in_memory;

  const double channel = samples / filterbank.channels();
  if (working + channel > room_) {
    throw InputError(
        fmt::format("even one DM at a time needs {:.2f} GB of memory, and {:.2f} is allowed here; {}",
                    (memory_limit() + (working + channel - room_) / share_for_large_arrays) / 1e9,
                    memory_limit() / 1e9, remedy_for(plan, /*has_any_room=*/room_ > 0)));
  }
  // A larger window gains nothing once each thread has a few channels. The cleaning may take as much again.
  const double spare = std::max(share_ - working, 0.0);
  const double window = std::min(spare / 6, std::max(0x1p28, 64 * channel));
  try {
    const Path folder = folder_on_disk();
    filterbank.file =
        std::make_shared<ChannelFile>(folder, filterbank, has_bytes, static_cast<std::size_t>(window));
    filterbank.notes.push_back(fmt::format(
        "the samples take {:.2f} GB, too much for the memory here, so they pass through a scratch file in {}",
        samples / 1e9, folder.string()));
  } catch (const InputError&) {
    if (samples + working > room_) throw;
    return 0;  // They fit after all, with nothing to spare.
  }
  return std::max(spare - window - static_cast<double>(filterbank.file->window_bytes()), 0.0);
}

}  // namespace reprise::pulsar
