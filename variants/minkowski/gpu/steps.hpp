#pragma once

#include "harness/cuda/stream.hpp"
#include "variants/minkowski/model/bitmap.hpp"
#include "variants/minkowski/model/job.hpp"

namespace reprise::minkowski {

/// The memory and the transfers of an analysis on one stream. A derived class supplies the two kernels.
class GpuSteps : public Steps {
 public:
  GpuSteps(const Minkowski::Input& given, Minkowski::Output& wanted);

  StageClock& clock(Stages& /*stages*/) override { return stream; }
  void upload(Stages& stages) override;
  void pack(std::size_t k) override;
  void count(std::size_t k) override;
  void download(Stages& stages) override {
    queue_download(stages);
    stream.wait();
  }

 protected:
  /// Both kernels add to counts that have been cleared.
  virtual Bitmap queue_pack(const Field& field, Threshold threshold, Bounds bounds, std::uint32_t* words,
                            Counts* counts) = 0;
  virtual void queue_count(const Bitmap& bitmap, const Cells& cells, Counts* counts) = 0;
  void queue_download(Stages& stages);

  const Minkowski::Input& input;
  Minkowski::Output& output;
  int planes;  ///< The GPU analyses only this many of the first planes. At first that is all of them.
  cuda::Stream stream;

 private:
  [[nodiscard]] Field own_field() const { return input.field(voxels_.data()).planes(0, planes); }
  [[nodiscard]] Bounds own_bounds() const;

  cuda::Pin input_pin_;
  cuda::Pin output_pin_;
  cuda::Buffer<std::byte> voxels_;
  cuda::Buffer<std::uint32_t> words_;
  cuda::Buffer<Counts> counts_;
  Bitmap bitmap_;
};

}  // namespace reprise::minkowski
