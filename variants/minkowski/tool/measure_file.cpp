#include "variants/minkowski/tool/measure_file.hpp"

#include <algorithm>
#include <cstring>

#include "variants/minkowski/engine/by_level.hpp"
#include "variants/minkowski/model/sweep.hpp"

namespace reprise::minkowski {
namespace {

// The CPU takes one threshold about as fast as the file can be read, so a GPU repays its start only for many.
double one_core_seconds(const VolumeReader& reader, const FileRequest& request) {
  constexpr double seconds_per_voxel = 4e-10;
  const std::size_t sweeps = plan_sweeps(request.thresholds, passes_worth_a_sweep).size();
  const std::size_t passes = sweeps > 0 ? sweeps * passes_worth_a_sweep : request.thresholds.size();
  return seconds_per_voxel * static_cast<double>(reader.extent.voxels()) * static_cast<double>(passes - 1);
}

// Slabs are small enough to stay in the cache, if that leaves the plane that they share a small part.
int planes_in_slab(const VolumeReader& reader, std::size_t slab_bytes) {
  constexpr std::int64_t cached_bytes = 16 << 20;
  const std::int64_t plane_bytes =
      reader.extent.y *
      std::max<std::int64_t>(reader.extent.x * size_of(reader.type), 8);  // A row's bitmap takes 8.
  const std::int64_t wanted = std::min<std::int64_t>(std::max<std::int64_t>(cached_bytes / plane_bytes, 32),
                                                     slab_bytes / plane_bytes);
  const auto planes =
      static_cast<int>(std::min<std::int64_t>(std::max<std::int64_t>(wanted, 2), reader.extent.z));
  require_memory(static_cast<double>(planes * plane_bytes),
                 planes > 2 ? "lower --slab-mib" : "two planes must fit");
  return planes;
}

// From counts along the file's axes to counts along x, y and z. Bit k of a corner's number is its place on
// axis k.
Counts along_true_axes(const Counts& counts, const AxisOrder& axes) {
  Counts moved = counts;
  for (unsigned pattern = 0; pattern < pattern_count; ++pattern) {
    unsigned target = 0;
    for (unsigned corner = 0; corner < 8; ++corner) {
      unsigned place = 0;
      for (unsigned k = 0; k < 3; ++k) place |= (corner >> k & 1U) << axes[k];
      target |= (pattern >> corner & 1U) << place;
    }
    moved.patterns[target] = counts.patterns[pattern];
  }
  return moved;
}

class SlabStream {
 public:
  SlabStream(VolumeReader& reader, const FileRequest& request)
      : reader_(reader),
        request_(request),
        slab_{.type = reader.type,
              .extent = reader.extent,
              .thresholds = request.thresholds,
              .bounds = {request.border}} {
    if (std::min({reader.extent.x, reader.extent.y, reader.extent.z}) == 1) {
      report_.notes.emplace_back(
          request.border == Border::Padded
              ? "the volume is one voxel thick"
              : "the volume is one voxel thick, so it has no interior and every figure is 0");
    }
    BackendChoice<Minkowski> choice = request.backend;
    choice.choose(one_core_seconds(reader, request), /*gpu_start_s=*/1);
    choice.run(report_.notes, [&](const Backend<Minkowski>& backend) { start(backend); });
  }

  FileReport measure() {
    Analyses total(slab_.thresholds.size());
    std::ranges::fill(total.counts, Counts{});
    const std::size_t plane_bytes = slab_.bytes() / slab_.extent.z;
    Stages stages;
    for (int left = reader_.extent.z; left > 0; slab_.bounds.is_first = false) {
      const int kept = slab_.bounds.first_own_plane();
      std::memmove(slab_.voxels.data(), &slab_.voxels[slab_.bytes() - plane_bytes], kept * plane_bytes);
      if (kept + left < slab_.extent.z) {
        slab_.extent.z = kept + left;
        make_engine();
      }
      reader_.read(slab_.extent.z - kept, &slab_.voxels[kept * plane_bytes]);
      left -= slab_.extent.z - kept;
      slab_.bounds.is_last = left == 0;
      const Analyses& partial = engine_->run();
      for (std::size_t k = 0; k < total.counts.size(); ++k) total.counts[k] += partial.counts[k];
    }
    report_.extent = reader_.shape();
    report_.notes.insert(report_.notes.begin(), reader_.notes.begin(), reader_.notes.end());
    if (const Count nans = total.counts.front().nans; nans > 0)
      report_.notes.push_back("NaN voxels count as background; there are " + std::to_string(nans));
    if (reader_.axes != x_fastest) {
      for (Counts& counts : total.counts) counts = along_true_axes(counts, reader_.axes);
    }
    total.measure(Measures(request_.spacing), stages);
    report_.analyses = std::move(total);
    return report_;
  }

 private:
  void make_engine() {
    engine_.reset();
    engine_ = std::make_unique<Engine<Minkowski>>(slab_, backend_);
  }

  // A GPU that is short of memory gets thinner slabs.
  void start(const Backend<Minkowski>& backend) {
    backend_ = backend;
    report_.variant = backend.name;
    for (slab_.extent.z = planes_in_slab(reader_, request_.slab_bytes); !engine_;) {
      slab_.voxels = HostArray<std::byte>(slab_.bytes());
      try {
        make_engine();
      } catch (const Unavailable&) {
        if (slab_.extent.z <= 2) throw;
        slab_.extent.z = std::max(2, slab_.extent.z / 2);
      }
    }
  }

  VolumeReader& reader_;
  const FileRequest& request_;
  FileReport report_;
  Minkowski::Input slab_;
  Backend<Minkowski> backend_;
  std::unique_ptr<Engine<Minkowski>> engine_;  // Last, as it may hold a pin on the slab.
};

}  // namespace

FileReport measure_file(VolumeReader& reader, const FileRequest& request) {
  return SlabStream(reader, request).measure();
}

}  // namespace reprise::minkowski
