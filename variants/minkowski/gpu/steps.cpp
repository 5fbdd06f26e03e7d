#include "variants/minkowski/gpu/steps.hpp"

namespace reprise::minkowski {

GpuSteps::GpuSteps(const Minkowski::Input& given, Minkowski::Output& wanted)
    : Steps(given.spacing),
      input(given),
      output(wanted),
      planes(input.extent.z),
      input_pin_(input.voxels),
      output_pin_(output.counts),
      voxels_(input.borrowed != nullptr ? 0 : input.bytes()),
      words_(Bitmap::words_for(input.extent)),
      counts_(output.counts.size()) {}

void GpuSteps::upload(Stages& stages) {
  if (input.borrowed != nullptr) return;
  const auto scope = stages.scope("upload", stream);
  // Planar fields lie one after another, so each has its own first planes.
  const std::size_t field_bytes = input.bytes() / (input.interleaved ? 1 : input.fields);
  for (std::size_t start = 0; start < input.bytes(); start += field_bytes)
    stream.copy(voxels_.data() + start, &input.voxels[start], field_bytes / input.extent.z * planes);
}

void GpuSteps::pack(std::size_t k) {
  if (k == 0) cuda::clear(counts_.data(), counts_.size(), stream);
  if (planes > 0)
    bitmap_ = queue_pack(own_field(), input.thresholds[k], own_bounds(), words_.data(), counts_.data() + k);
}

void GpuSteps::count(std::size_t k) {
  if (planes > 0) queue_count(bitmap_, Cells(own_field().extent, own_bounds()), counts_.data() + k);
}

void GpuSteps::queue_download(Stages& stages) {
  const auto scope = stages.scope("download", stream);
  stream.copy(output.counts.data(), counts_.data(), counts_.size());
}

Bounds GpuSteps::own_bounds() const {
  Bounds bounds = input.bounds;
  bounds.is_last = bounds.is_last && planes == input.extent.z;
  return bounds;
}

}  // namespace reprise::minkowski
