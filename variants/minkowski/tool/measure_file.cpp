#include "variants/minkowski/tool/measure_file.hpp"

#include <algorithm>
#include <cstring>

#include "variants/minkowski/engine/whole_volume.hpp"

namespace reprise::minkowski {
namespace {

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

class SlabStream {
 public:
  SlabStream(VolumeReader& reader, const FileRequest& request)
      : reader_(reader),
        request_(request),
        slab_{.type = reader.type,
              .extent = reader.extent,
              .thresholds = request.thresholds,
              .bounds = {request.border}} {
    note_if_thin(reader.extent, request.border, report_.notes);
    BackendChoice<Minkowski> choice = request.backend;
    choice.choose(one_core_seconds(reader.extent, request.thresholds), gpu_start_s);
    choice.run(report_.notes, [&](const Backend<Minkowski>& backend) { start(backend); });
  }

  FileReport measure() {
    Analyses total(slab_.thresholds.size());
    std::ranges::fill(total.counts, Counts{});
    const std::size_t plane_bytes = slab_.bytes() / slab_.extent.z;
    Stages stages;
    const ActivityScope activity(backend_.gpu ? Activity::Gpu : Activity::Cpu);
    for (int left = reader_.extent.z; left > 0; slab_.bounds.is_first = false) {
      const int kept = slab_.bounds.first_own_plane();
      std::memmove(slab_.voxels.data(), &slab_.voxels[slab_.bytes() - plane_bytes], kept * plane_bytes);
      if (kept + left < slab_.extent.z) {
        slab_.extent.z = kept + left;
        make_engine();
      }
      timed_as(Activity::Reading,
               [&] { reader_.read(slab_.extent.z - kept, &slab_.voxels[kept * plane_bytes]); });
      left -= slab_.extent.z - kept;
      slab_.bounds.is_last = left == 0;
      const Analyses& partial = engine_->run();
      for (std::size_t k = 0; k < total.counts.size(); ++k) total.counts[k] += partial.counts[k];
    }
    report_.extent = reader_.shape();
    report_.notes.insert(report_.notes.begin(), reader_.notes.begin(), reader_.notes.end());
    note_nans(total.counts.front(), report_.notes);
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
