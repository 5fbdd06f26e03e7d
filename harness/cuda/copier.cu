// Converts arrays on the GPU, and moves them between it and the host. Each thread converts one column of a
// strip of rows, so a warp always writes neighbours. It reads neighbours too, unless the array is transposed,
// and then the later rows come from the cache. The bound is the GPU's memory, or for a transposed array the
// cache.
#include "harness/cuda/launch.cuh"
#include "harness/cuda/staging.hpp"
#include "harness/device/array_reader.hpp"
#include "harness/device/elements.hpp"

namespace reprise::gpu {
namespace {

template <class From, class To>
__global__ void convert_strips(ElementLayout layout, To* to) {
  const auto number = static_cast<std::int64_t>(cuda::thread_index());
  if (number < layout.strip_columns()) layout.copy_strip_column<From, To>(number, to);
}

template <class T>
__global__ void flag_outside(const T* values, std::size_t count, double low, double high, int* flag) {
  if (cuda::thread_index() >= count) return;
  const double value = values[cuda::thread_index()];
  if (isnan(value) || value < low || value > high) *flag = 1;
}

// A kernel that read a wrong pointer would ruin the context, which the caller shares.
void require_readable_on_gpu(const ArrayView& array) {
  cudaPointerAttributes attributes{};
  REPRISE_CUDA(cudaPointerGetAttributes(&attributes, array.data));
  if (attributes.type == cudaMemoryTypeUnregistered ||
      (attributes.type == cudaMemoryTypeDevice && attributes.device != array.gpu))
    throw InputError("an array is said to be on a GPU, but is not in the memory of that GPU");
  auto offsets = reinterpret_cast<std::uintptr_t>(array.data);
  for (const std::int64_t stride : array.strides) offsets |= static_cast<std::uintptr_t>(stride);
  if (offsets % size_of(array.type) != 0)
    throw InputError("the elements of an array on a GPU must be aligned to their size");
}

std::byte* room_in(cuda::Buffer<std::byte>& buffer, std::size_t bytes) {
  if (buffer.size() < bytes) {
    buffer = {};
    buffer = cuda::Buffer<std::byte>(bytes);
  }
  return buffer.data();
}

// The conversion runs on the array's own stream. Once that has finished, any other stream may read the
// result.
const void* make_plain(const ArrayView& array, ElementType type, cuda::Buffer<std::byte>& buffer) {
  require_readable_on_gpu(array);
  auto* const stream = static_cast<cudaStream_t>(array.stream);
  const void* plain = array.data;
  if (!is_plain(array, type) || reinterpret_cast<std::uintptr_t>(array.data) % sizeof(uint4) != 0) {
    void* const copy = room_in(buffer, element_count(array) * size_of(type));
    const ElementLayout layout(array);
    with_conversion(array.type, type, [&](auto from, auto to) {
      using To = decltype(to);
      cuda::launch(convert_strips<decltype(from), To>, cuda::cover(layout.strip_columns()), stream, layout,
                   static_cast<To*>(copy));
    });
    plain = copy;
  }
  REPRISE_CUDA(cudaStreamSynchronize(stream));
  return plain;
}

bool is_pinned(const void* address) {
  cudaPointerAttributes attributes{};
  REPRISE_CUDA(cudaPointerGetAttributes(&attributes, address));
  return attributes.type == cudaMemoryTypeHost;
}

class CudaCopier final : public Copier {
 public:
  Placed on_gpu(const ArrayView& array, ElementType type) override {
    const std::size_t bytes = element_count(array) * size_of(type);
    if (bytes == 0) return {};
    if (array.gpu) return {make_plain(array, type, placed_)};
    std::byte* const plain = room_in(placed_, bytes);
    return {plain, upload(array, type, plain)};
  }

  void copy_to_gpu(const ArrayView& array, void* to) override {
    if (element_count(array) > 0) upload(array, array.type, static_cast<std::byte*>(to));
  }

  void copy_to_host(const ArrayView& array, ElementType type, void* to) override {
    const std::size_t bytes = element_count(array) * size_of(type);
    if (bytes == 0) return;
    auto* const plain = static_cast<std::byte*>(const_cast<void*>(make_plain(array, type, outgoing_)));
    staging_for(bytes).download({plain, bytes, bytes, 1}, static_cast<std::byte*>(to));
  }

  bool is_within(const ArrayView& plain, double low, double high) override {
    const std::size_t count = element_count(plain);
    if (flag_.size() == 0) flag_ = cuda::Buffer<int>(1);
    cuda::clear(flag_.data(), 1, stream_);
    if (plain.type == ElementType::Float32) {
      cuda::launch(flag_outside<float>, cuda::cover(count), stream_, static_cast<const float*>(plain.data),
                   count, low, high, flag_.data());
    } else {
      cuda::launch(flag_outside<double>, cuda::cover(count), stream_, static_cast<const double*>(plain.data),
                   count, low, high, flag_.data());
    }
    int is_outside = 0;
    stream_.copy(&is_outside, flag_.data(), 1);
    stream_.wait();
    return is_outside == 0;
  }

 private:
  // Pinning takes time in proportion to the size, so the buffers are no larger than the arrays need. They
  // hold whole pages, and so whole elements.
  cuda::Staging& staging_for(std::size_t bytes) {
    const std::size_t each = std::min(round_up<std::size_t>(pieces<std::size_t>(bytes, 2), 4096),
                                      cuda::Staging::usual_buffer_bytes);
    return staging_ && staging_->buffer_bytes() >= each ? *staging_ : staging_.emplace(stream_, each);
  }

  // These two return the seconds for which the link was busy.
  double upload(const ArrayView& array, ElementType type, std::byte* plain) {
    const std::size_t size = size_of(type);
    const std::size_t bytes = element_count(array) * size;
    if (const auto link_s = is_plain(array, type) ? upload_if_pinned(array.data, bytes, plain) : std::nullopt)
      return *link_s;
    return staging_for(bytes).upload({plain, bytes, bytes, 1},
                                     [&](std::byte* to, std::size_t offset, std::size_t length) {
                                       convert_elements(array, offset / size, length / size, type, to);
                                     });
  }

  std::optional<double> upload_if_pinned(const void* from, std::size_t bytes, std::byte* to) {
    if (!is_pinned(from) || !is_pinned(static_cast<const std::byte*>(from) + bytes - 1)) return std::nullopt;
    stream_.forget_marks();
    const int start = stream_.mark();
    // CUDA may refuse memory that was pinned in several parts.
    if (cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_) != cudaSuccess) {
      cudaGetLastError();
      return std::nullopt;
    }
    return stream_.seconds_between(start, stream_.mark());
  }

  cuda::Stream stream_{"arrays"};
  std::optional<cuda::Staging> staging_;
  cuda::Buffer<std::byte> placed_;
  cuda::Buffer<std::byte> outgoing_;
  cuda::Buffer<int> flag_;
};

}  // namespace

std::unique_ptr<Copier> make_copier() { return std::make_unique<CudaCopier>(); }

}  // namespace reprise::gpu
