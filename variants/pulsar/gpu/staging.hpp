#pragma once

#include <array>

#include "harness/cuda/stream.hpp"

namespace reprise::pulsar {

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

  explicit Staging(const cuda::Stream& stream);

  /// These return when the copy is complete.
  void upload(const Rows& rows, const std::byte* from);
  void download(const Rows& rows, std::byte* to);

 private:
  [[nodiscard]] std::byte* buffer(std::size_t piece);

  const cuda::Stream& stream_;
  HostArray<std::byte> buffers_;
  cuda::Pin pin_{buffers_};
  std::array<cuda::Event, 2> copied_;
};

}  // namespace reprise::pulsar
