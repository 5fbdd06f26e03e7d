#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/results/machine_record.hpp"

namespace reprise {

/// The part of the machine that this process may use.
struct HostTopology {
  std::string cpu_name;
  int packages = 0;
  int cores = 0;
  int hardware_threads = 0;
  int numa_nodes = 0;
  std::size_t memory_bytes = 0;
  std::vector<CacheLevel> caches;  ///< Data and unified caches.
  std::size_t cache_bytes = 0;     ///< The size of all those caches together.
};

const HostTopology& host_topology();

}  // namespace reprise
