#pragma once

#include "variants/minkowski/analysis/workload.hpp"
#include "variants/minkowski/gpu/poster.hpp"

namespace reprise::minkowski {

/// Upload, two kernels and download, on one stream. The kernels are the poster's unless a variant overrides
/// them.
class OnGpu : public Variant<Minkowski> {
 public:
  explicit OnGpu(const Setup<Minkowski>& setup)
      : measures(setup.input.spacing),
        input_pin_(setup.input.voxels),
        output_pin_(setup.output.counts),
        voxels_(setup.input.bytes()),
        words_(Bitmap::words_for(setup.input.extent)),
        counts_(setup.output.counts.size()) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    queue(input, input.extent.z, output, stages);
    stream.wait();
    output.measure(measures, stages);
  }

 protected:
  virtual Bitmap pack(const Field& field, Threshold threshold, Bounds bounds, std::uint32_t* words,
                      Counts* counts) {
    return pack_as_poster(field, threshold, bounds, words, counts, stream);
  }
  virtual void count(const Bitmap& bitmap, const Cells& cells, Counts* counts) {
    count_as_poster(bitmap, cells, counts, stream);
  }

  /// Counts the cells of the first `planes` planes into `output`, without waiting.
  void queue(const Input& input, int planes, Output& output, Stages& stages) {
    const Field field = input.field(voxels_.data()).planes(0, planes);
    Bounds bounds = input.bounds;
    bounds.is_last = bounds.is_last && planes == input.extent.z;
    {
      const auto scope = stages.scope("upload", stream);
      const std::size_t run_bytes = input.bytes() / (input.interleaved ? 1 : input.fields);
      for (std::size_t start = 0; start < input.bytes(); start += run_bytes)
        stream.copy(voxels_.data() + start, &input.voxels[start], run_bytes / input.extent.z * planes);
    }
    for (std::size_t k = 0; k < input.thresholds.size(); ++k) {
      Counts* const counts = counts_.data() + k;
      Bitmap bitmap;
      {
        const auto scope = stages.scope("binmap", stream);
        if (k == 0) cuda::clear(counts, counts_.size(), stream);
        if (planes > 0) bitmap = pack(field, input.thresholds[k], bounds, words_.data(), counts);
      }
      const auto scope = stages.scope("patterns", stream);
      if (planes > 0) count(bitmap, Cells(field.extent, bounds), counts);
    }
    const auto scope = stages.scope("download", stream);
    stream.copy(output.counts.data(), counts_.data(), counts_.size());
  }

  Measures measures;
  cuda::Stream stream;

 private:
  cuda::Pin input_pin_;
  cuda::Pin output_pin_;
  cuda::Buffer<std::byte> voxels_;
  cuda::Buffer<std::uint32_t> words_;
  cuda::Buffer<Counts> counts_;
};

/// The poster's BinMap, then another histogram.
template <void (*CountPatterns)(const Bitmap&, const Cells&, Counts*, cudaStream_t)>
class WithHistogram : public OnGpu {
 public:
  using OnGpu::OnGpu;

 private:
  void count(const Bitmap& bitmap, const Cells& cells, Counts* counts) override {
    CountPatterns(bitmap, cells, counts, stream);
  }
};

}  // namespace reprise::minkowski
