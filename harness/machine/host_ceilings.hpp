#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "support/host_array.hpp"

namespace reprise {

/// The best of several tries, on all of OpenMP's threads.
struct HostCeilings {
  int threads = 0;
  double copy_bytes_per_s = 0;  ///< Counting bytes read and bytes written.
  double read_bytes_per_s = 0;
  double fp32_flops = 0;
  double fp64_flops = 0;
  std::string instruction_set;
};

HostCeilings measure_host_ceilings();

/// Pushes a run's data out of the CPU's caches, by reading more than they hold.
class HostCacheFlusher {
 public:
  /// Uses this many cores, however few threads the case has.
  void flush(int cores);

 private:
  HostArray<std::uint64_t> filler_;
  std::uint64_t sum_ = 0;
};

}  // namespace reprise
