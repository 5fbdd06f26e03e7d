#include "harness/cuda/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "harness/cuda/stream.hpp"
#include "harness/device/gpu.hpp"
#include "reprise/errors.hpp"
#include "support/page_cache.hpp"

namespace reprise {
namespace {

// Every live buffer, so that the harness can poison and count them without a variant's help.
struct Ledger {
  struct Entry {
    std::size_t bytes;
    cuda::Contents contents;
    bool is_pooled;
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

bool has_pool_that_keeps_memory(int device) {
  int has_pools = 0;
  REPRISE_CUDA(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device));
  if (has_pools == 0) return false;
  cudaMemPool_t pool = nullptr;
  std::uint64_t everything = UINT64_MAX;
  REPRISE_CUDA(cudaDeviceGetMemPool(&pool, device));
  REPRISE_CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &everything));
  return true;
}

// In a batch, buffers come from CUDA's pool for the current GPU, which is told to keep what is freed. The
// answer is empty on a GPU that has no pools.
std::optional<cudaError_t> allocate_from_pool(void*& data, std::size_t bytes) {
  thread_local std::map<int, bool> has_pool;  // Asking each time would make the workers queue in the driver.
  int device = 0;
  REPRISE_CUDA(cudaGetDevice(&device));
  if (!has_pool.contains(device)) has_pool[device] = has_pool_that_keeps_memory(device);
  if (!has_pool[device]) return std::nullopt;
  const cudaError_t status = cudaMallocAsync(&data, bytes, cudaStreamPerThread);
  return status == cudaSuccess ? cudaStreamSynchronize(cudaStreamPerThread) : status;
}

// The pages stay pinned after this job, and the next may run on another GPU.
std::function<void()> pin_for_every_gpu(void* pages, std::size_t bytes) {
  int number = 0;
  REPRISE_CUDA(cudaGetDevice(&number));
  const gpu::Device device(number);
  REPRISE_CUDA(cudaHostRegister(pages, bytes, cudaHostRegisterPortable));
  return [pages, device] {
    const gpu::DeviceScope scope(device);
    REPRISE_CUDA_RELEASE(cudaHostUnregister(pages));
  };
}

}  // namespace

void* cuda::allocate(std::size_t bytes, Contents contents) {
  if (bytes == 0) return nullptr;
  void* data = nullptr;
  const std::optional<cudaError_t> pooled =
      PageCache::is_on() ? allocate_from_pool(data, bytes) : std::nullopt;
  const cudaError_t allocation = pooled ? *pooled : cudaMalloc(&data, bytes);
  Ledger& book = ledger();
  const std::scoped_lock lock(book.mutex);
  if (allocation == cudaErrorMemoryAllocation) refuse(bytes, book.held);
  REPRISE_CUDA(allocation);
  book.entries[data] = {bytes, contents, pooled.has_value()};
  book.held += bytes;
  book.peak = std::max(book.peak, book.held);
  return data;
}

void cuda::release(void* data) noexcept {
  if (data == nullptr) return;
  Ledger& book = ledger();
  std::unique_lock lock(book.mutex);
  const Ledger::Entry entry = book.entries.extract(data).mapped();
  book.held -= entry.bytes;
  lock.unlock();
  if (entry.is_pooled) finish_own_streams();
  REPRISE_CUDA_RELEASE(entry.is_pooled ? cudaFreeAsync(data, cudaStreamPerThread) : cudaFree(data));
}

bool cuda::pin_if_cached(const void* data) { return PageCache::keep_pinned(data, pin_for_every_gpu); }

cuda::Pin::Pin(std::span<const std::byte> bytes) {
  if (bytes.empty() || pin_if_cached(bytes.data())) return;
  void* const data = const_cast<std::byte*>(bytes.data());  // Pinning does not write.
  REPRISE_CUDA(cudaHostRegister(data, bytes.size(), cudaHostRegisterDefault));
  data_ = data;
}

cuda::Pin::~Pin() {
  finish_own_streams();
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
