#include "variants/minkowski/tool/measure_file.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <cstring>

#include "harness/gpu.hpp"
#include "support/errors.hpp"
#include "variants/minkowski/analysis/workload.hpp"
#include "variants/minkowski/parameters.hpp"

namespace reprise::minkowski {
namespace {

// The CPU takes one threshold about as fast as the file can be read, so a GPU repays its start only for many.
bool gpu_would_finish_first(const VolumeReader& reader, const FileRequest& request) {
  constexpr double gpu_start_s = 1;
  constexpr double seconds_per_voxel = 4e-10;  // cpu-tuned's, on one core.
  const double one_core_s = seconds_per_voxel * static_cast<double>(reader.extent.voxels()) *
                            static_cast<double>(request.thresholds.size() - 1);
  return one_core_s / omp_get_max_threads() > gpu_start_s && gpu::why_unavailable().empty();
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

class SlabStream {
 public:
  SlabStream(VolumeReader& reader, const FileRequest& request)
      : reader_(reader),
        request_(request),
        slab_{.type = reader.type,
              .extent = reader.extent,
              .thresholds = request.thresholds,
              .bounds = {request.border}},
        partial_(Minkowski::allocate(slab_)) {
    report_.notes = reader.notes;
    if (std::min({reader.extent.x, reader.extent.y, reader.extent.z}) == 1) {
      report_.notes.emplace_back(
          request.border == Border::Padded
              ? "the volume is one voxel thick"
              : "the volume is one voxel thick, so it has no interior and every figure is 0");
    }
    report_.variant = !request.variant.empty()
                          ? request.variant
                          : (gpu_would_finish_first(reader, request) ? "cuda-tuned" : "cpu-tuned");
    slab_.extent.z = planes_in_slab(reader, request.slab_bytes);
    fit_variant();
  }

  FileReport measure() {
    Analyses total(partial_.counts.size());
    std::ranges::fill(total.counts, Counts{});
    const std::size_t plane_bytes = slab_.bytes() / slab_.extent.z;
    Stages stages;
    for (int left = reader_.extent.z; left > 0; slab_.bounds.is_first = false) {
      const int kept = slab_.bounds.first_own_plane();
      std::memmove(slab_.voxels.data(), &slab_.voxels[slab_.bytes() - plane_bytes], kept * plane_bytes);
      if (kept + left < slab_.extent.z) {
        slab_.extent.z = kept + left;
        make();
      }
      reader_.read(slab_.extent.z - kept, &slab_.voxels[kept * plane_bytes]);
      left -= slab_.extent.z - kept;
      slab_.bounds.is_last = left == 0;
      variant_->run(slab_, partial_, stages);
      stages.collect();
      for (std::size_t k = 0; k < total.counts.size(); ++k) total.counts[k] += partial_.counts[k];
    }
    report_.extent = reader_.extent;
    if (reader_.x_and_z_exchanged) {
      std::swap(report_.extent.x, report_.extent.z);
      std::ranges::transform(total.counts, total.counts.begin(), exchange_x_and_z);
    }
    total.measure(Measures(request_.spacing), stages);
    report_.analyses = std::move(total);
    return report_;
  }

 private:
  void make() {
    variant_.reset();
    const VariantEntry& entry = registry().variant(Minkowski::name, report_.variant);
    if (uses_gpu(entry.info.needs)) gpu::select(request_.device);
    variant_ = make_variant<Minkowski>(entry, {slab_, partial_, standard_values(entry.info.parameters)});
  }

  // A GPU that is short of memory gets thinner slabs.
  void fit_variant() {
    while (!variant_) {
      slab_.voxels = HostArray<std::byte>(slab_.bytes());
      try {
        make();
      } catch (const Unavailable& error) {
        if (slab_.extent.z > 2 && gpu::why_unavailable().empty()) {
          slab_.extent.z = std::max(2, slab_.extent.z / 2);
        } else if (request_.variant.empty() && report_.variant != "cpu-tuned") {
          report_.notes.push_back(fmt::format("using the CPU, as the GPU cannot be used: {}", error.what()));
          report_.variant = "cpu-tuned";
          slab_.extent.z = planes_in_slab(reader_, request_.slab_bytes);
        } else {
          throw Unavailable(report_.variant + " cannot run: " + error.what());
        }
      }
    }
  }

  VolumeReader& reader_;
  const FileRequest& request_;
  FileReport report_;
  Minkowski::Input slab_;
  Minkowski::Output partial_;
  std::unique_ptr<Variant<Minkowski>> variant_;  // Last, as it may hold pins on the two before.
};

}  // namespace

FileReport measure_file(VolumeReader& reader, const FileRequest& request) {
  return SlabStream(reader, request).measure();
}

}  // namespace reprise::minkowski
