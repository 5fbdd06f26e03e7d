#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "harness/results/machine_record.hpp"
#include "support/host_array.hpp"

namespace reprise {

/// Each rate is the best of several tries, on all of OpenMP's threads.
HostCeilings measure_host_ceilings();

/// Names the vector instructions that measure_host_ceilings() uses on this CPU, such as "AVX2".
std::string host_instruction_set();

/// Pushes a run's data out of the CPU's caches, by reading more than they hold.
class HostCacheFlusher {
 public:
  /// Reads on `cores` threads, however few the case uses, because each core has caches of its own.
  void flush(int cores);

 private:
  HostArray<std::uint64_t> filler_;
  std::uint64_t sum_ = 0;
};

}  // namespace reprise
