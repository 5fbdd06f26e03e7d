#include "harness/cuda/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "harness/device/gpu.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

// Every live buffer, so that the harness can poison and count them without a variant's help.
struct Ledger {
  struct Entry {
    std::size_t bytes;
    cuda::Contents contents;
  };
  std::mutex mutex;
  std::map<void*, Entry> entries;
  std::size_t held = 0;
  std::size_t peak = 0;
};

// It is never destroyed, because a user's global object may release its buffers after our statics are gone.
Ledger& ledger() {
  static auto* const instance = new Ledger;
  return *instance;
}

[[noreturn]] void refuse(std::size_t bytes, std::size_t held) {
  constexpr double mebibyte = 1 << 20;
  cudaGetLastError();
  std::size_t free = 0;
  std::size_t total = 0;
  REPRISE_CUDA(cudaMemGetInfo(&free, &total));
  throw Unavailable(
      fmt::format("too little GPU memory: at least {:.0f} MiB are needed, and {:.0f} of {:.0f} are free",
                  static_cast<double>(held + bytes) / mebibyte, static_cast<double>(held + free) / mebibyte,
                  static_cast<double>(total) / mebibyte));
}

}  // namespace

void* cuda::allocate(std::size_t bytes, Contents contents) {
  if (bytes == 0) return nullptr;
  Ledger& book = ledger();
  const std::scoped_lock lock(book.mutex);
  void* data = nullptr;
  const cudaError_t allocation = cudaMalloc(&data, bytes);
  if (allocation == cudaErrorMemoryAllocation) refuse(bytes, book.held);
  REPRISE_CUDA(allocation);
  book.entries[data] = {bytes, contents};
  book.held += bytes;
  book.peak = std::max(book.peak, book.held);
  return data;
}

void cuda::release(void* data) noexcept {
  if (data == nullptr) return;
  Ledger& book = ledger();
  const std::scoped_lock lock(book.mutex);
  book.held -= book.entries.extract(data).mapped().bytes;
  REPRISE_CUDA_RELEASE(cudaFree(data));
}

cuda::Pin::Pin(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  void* const data = const_cast<std::byte*>(bytes.data());  // Pinning does not write.
  REPRISE_CUDA(cudaHostRegister(data, bytes.size(), cudaHostRegisterDefault));
  data_ = data;
}

cuda::Pin::~Pin() {
  if (data_ != nullptr) REPRISE_CUDA_RELEASE(cudaHostUnregister(data_));
}

void gpu::poison_buffers() {
  const std::scoped_lock lock(ledger().mutex);
  for (const auto& [data, entry] : ledger().entries) {
    if (entry.contents == cuda::Contents::Scratch) REPRISE_CUDA(cudaMemset(data, 0xff, entry.bytes));
  }
  finish();
}

std::size_t gpu::peak_bytes() {
  const std::scoped_lock lock(ledger().mutex);
  return ledger().peak;
}

}  // namespace reprise
