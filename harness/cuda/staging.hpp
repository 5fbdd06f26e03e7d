#pragma once

#include <array>
#include <functional>

#include "harness/cuda/stream.hpp"

namespace reprise::cuda {

/// Copies rows between the GPU and host memory that is not pinned, through two small buffers that are. All
/// threads fill or empty one while the GPU takes the other. For an array that is copied once or twice, that
/// is several times as fast as pinning it.
class Staging {
 public:
  /// On the host the rows follow each other, and on the GPU they are `pitch` apart. Sizes are in bytes.
  struct Rows {
    std::byte* on_gpu;
    std::size_t pitch;
    std::size_t length;
    std::size_t count;
  };

  /// Writes `bytes` of the rows, as they would follow each other on the host, from `offset` on.
  using Fill = std::function<void(std::byte* to, std::size_t offset, std::size_t bytes)>;

  static constexpr std::size_t usual_buffer_bytes = std::size_t{8} << 20U;

  explicit Staging(const Stream& stream, std::size_t buffer_bytes = usual_buffer_bytes);

  [[nodiscard]] std::size_t buffer_bytes() const { return buffers_.size() / 2; }

  /// These return when the copy is complete. The rows must not be empty.
  void upload(const Rows& rows, const std::byte* from);
  void download(const Rows& rows, std::byte* to);
  /// This also returns the seconds for which the link was busy, without those in which it waited for `fill`.
  double upload(const Rows& rows, const Fill& fill);

 private:
  [[nodiscard]] std::byte* buffer(std::size_t piece);

  const Stream& stream_;
  HostArray<std::byte> buffers_;
  Pin pin_{buffers_};
  std::array<Event, 2> begun_{Event(cudaEventDefault), Event(cudaEventDefault)};
  std::array<Event, 2> copied_{Event(cudaEventDefault), Event(cudaEventDefault)};
};

}  // namespace reprise::cuda
