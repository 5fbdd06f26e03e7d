#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace reprise {

struct CacheLevel {
  int level = 0;
  std::size_t bytes = 0;  ///< Of one instance.
  int instances = 0;
};

/// The part of the machine that this process may use.
struct HostTopology {
  std::string cpu_name;
  int packages = 0;
  int cores = 0;
  int hardware_threads = 0;
  int numa_nodes = 0;
  std::size_t memory_bytes = 0;
  std::vector<CacheLevel> caches;  ///< Data and unified caches.
  std::size_t cache_bytes = 0;     ///< Of all of those together.
};

const HostTopology& host_topology();

}  // namespace reprise
