#include "variants/minkowski/device_analysis.hpp"

#include "reprise/errors.hpp"
#include "variants/minkowski/gpu/overlapped.hpp"

namespace reprise::minkowski {
namespace {

std::size_t checked_words(Extent extent) {
  return Bitmap::words_for(checked_extent(extent.x, extent.y, extent.z, "DeviceAnalysis"));
}

}  // namespace

struct DeviceAnalysis::State {
  explicit State(Extent largest) : words(checked_words(largest)) {}
  // The copy to the host must not outlive its destination.
  ~State() { REPRISE_CUDA_RELEASE(cudaEventSynchronize(done.get())); }

  cuda::Buffer<std::uint32_t> words;
  cuda::Mirror<Counts> counts{1};
  OverlappedKernels kernels;
  cuda::Event done;
  bool queued = false;
};

DeviceAnalysis::DeviceAnalysis(Extent largest) : state_(std::make_unique<State>(largest)) {}
DeviceAnalysis::DeviceAnalysis(DeviceAnalysis&&) noexcept = default;
DeviceAnalysis& DeviceAnalysis::operator=(DeviceAnalysis&&) noexcept = default;
DeviceAnalysis::~DeviceAnalysis() = default;

void DeviceAnalysis::queue(const Field& field, Threshold threshold, cudaStream_t stream, Bounds bounds) {
  if (checked_words(field.extent) > state_->words.size())
    throw InputError("DeviceAnalysis: the field is larger than the extent that it was made for");
  if (field.data == nullptr || field.count < 1) throw InputError("DeviceAnalysis: the field has no values");
  Counts* const counts = state_->counts.device.data();
  cuda::stream_wait_event(stream, state_->done);  // The call before may have been on another stream.
  cuda::clear(counts, 1, stream);
  const Bitmap bitmap = state_->kernels.pack(field, threshold, bounds, state_->words.data(), counts, stream);
  state_->kernels.count(bitmap, Cells(field.extent, bounds), counts, stream);
  REPRISE_CUDA(
      cudaMemcpyAsync(state_->counts.host.data(), counts, sizeof(Counts), cudaMemcpyDeviceToHost, stream));
  state_->done.record(stream);
  state_->queued = true;
}

Counts DeviceAnalysis::counts() const {
  if (!state_->queued) throw InputError("DeviceAnalysis: counts() needs a queue() before it");
  state_->done.wait();
  return state_->counts.host.front();
}

}  // namespace reprise::minkowski
