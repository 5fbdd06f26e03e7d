// What plain C++ needs of a GPU, without CUDA's headers. harness/cuda/ implements it, and no_gpu.cpp does so
// in a build without CUDA.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace reprise::gpu {

struct Description {
  std::string name;
  std::string pci_bus_id;
  std::string uuid;
  std::string compute_capability;
  std::string cuda_driver;
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  std::size_t l2_bytes = 0;
  bool ecc = false;
};

struct Ceilings {
  double copy_bytes_per_s = 0;  ///< Counting bytes read and bytes written.
  double read_bytes_per_s = 0;
  double fp32_flops = 0;
  double fp64_flops = 0;
  double upload_bytes_per_s = 0;
  double download_bytes_per_s = 0;
  double launch_s = 0;
};

/// Why no GPU can be used; empty if one can.
std::string why_unavailable();

std::vector<Description> describe_all();

/// Whether anything in this process has started work on a GPU through CUDA. Asking starts nothing.
bool is_in_use();

/// A GPU that is ready for this build's code. Constructing one does not change the thread's current GPU.
class Device {
 public:
  /// Creates the GPU's primary context if need be. The context then lasts as long as the process, because
  /// creating it again would take a quarter of a second. Throws Unavailable.
  explicit Device(int number);

 private:
  friend class DeviceScope;
  void* context_ = nullptr;
};

/// Makes a GPU the calling thread's current one, and restores whatever was current when the scope ends.
class DeviceScope {
 public:
  explicit DeviceScope(const Device& device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();
};

/// Makes `device` this thread's GPU for good, as a process that runs one case wants. Throws Unavailable.
void select(int device);

// These act on the current GPU.

/// Confines this thread's later kernels to `count` of the GPU's multiprocessors, for good. Call it before
/// making any stream. The memory and the L2 cache stay whole. Throws Unavailable if exactly that many cannot
/// be had.
void limit_multiprocessors(int count);

Ceilings measure_ceilings();

/// Waits for all work, and throws if any failed.
void finish();

/// Fills every scratch buffer with bytes that read as NaN.
void poison_buffers();

/// Overwrites the L2 cache.
void flush_cache();

/// The most that buffers have held at once. The context's own memory is not counted.
std::size_t peak_bytes();

/// cudaProfilerStart and cudaProfilerStop.
void start_profiler();
void stop_profiler();

}  // namespace reprise::gpu
