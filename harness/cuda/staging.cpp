#include "harness/cuda/staging.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace reprise::cuda {
namespace {

// Whole rows that fit in a buffer, or a part of one that does not. They follow each other on the host.
std::vector<Staging::Rows> staged_pieces(const Staging::Rows& rows, std::size_t staged_bytes) {
  std::vector<Staging::Rows> all;
  const std::size_t at_once = std::max<std::size_t>(staged_bytes / rows.length, 1);
  for (std::size_t row = 0; row < rows.count; row += at_once) {
    for (std::size_t start = 0; start < rows.length; start += staged_bytes) {
      const std::size_t length = std::min(staged_bytes, rows.length - start);
      const std::size_t count = std::min(at_once, rows.count - row);
      all.push_back({rows.on_gpu + row * rows.pitch + start, count > 1 ? rows.pitch : length, length, count});
    }
  }
  return all;
}

void copy_with_all_threads(std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr std::size_t part = std::size_t{128} << 10U;
#pragma omp parallel for if (bytes > part)
  for (std::size_t start = 0; start < bytes; start += part)
    std::memcpy(to + start, from + start, std::min(part, bytes - start));
}

}  // namespace

Staging::Staging(const Stream& stream, std::size_t buffer_bytes)
    : stream_(stream), buffers_(2 * buffer_bytes) {}

std::byte* Staging::buffer(std::size_t piece) { return &buffers_[piece % 2 * buffer_bytes()]; }

void Staging::upload(const Rows& rows, const std::byte* from) {
  upload(rows, [from](std::byte* to, std::size_t offset, std::size_t bytes) {
    copy_with_all_threads(to, from + offset, bytes);
  });
}

double Staging::upload(const Rows& rows, const Fill& fill) {
  const std::vector<Rows> all = staged_pieces(rows, buffer_bytes());
  const auto wait_and_time = [&](std::size_t k) { return copied_[k % 2].seconds_since(begun_[k % 2]); };
  double link_s = 0;
  std::size_t offset = 0;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const Rows& piece = all[k];
    fill(buffer(k), offset, piece.length * piece.count);
    offset += piece.length * piece.count;
    begun_[k % 2].record(stream_);
    REPRISE_CUDA(cudaMemcpy2DAsync(piece.on_gpu, piece.pitch, buffer(k), piece.length, piece.length,
                                   piece.count, cudaMemcpyHostToDevice, stream_));
    copied_[k % 2].record(stream_);
    if (k > 0) link_s += wait_and_time(k - 1);  // The next piece needs that one's buffer.
  }
  return link_s + wait_and_time(all.size() - 1);
}

void Staging::download(const Rows& rows, std::byte* to) {
  const std::vector<Rows> all = staged_pieces(rows, buffer_bytes());
  const auto queue = [&](std::size_t k) {
    const Rows& piece = all[k];
    REPRISE_CUDA(cudaMemcpy2DAsync(buffer(k), piece.length, piece.on_gpu, piece.pitch, piece.length,
                                   piece.count, cudaMemcpyDeviceToHost, stream_));
    copied_[k % 2].record(stream_);
  };
  queue(0);
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (k + 1 < all.size()) queue(k + 1);
    copied_[k % 2].wait();
    copy_with_all_threads(to, buffer(k), all[k].length * all[k].count);
    to += all[k].length * all[k].count;
  }
}

}  // namespace reprise::cuda
