#include "support/memory_limit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace reprise {

double memory_limit(const Path& root) {
  auto limit = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit set{}; getrlimit(resource, &set) == 0)
      limit = std::min(limit, static_cast<double>(set.rlim_cur));
  }
  // Lines are "NUMBER:CONTROLLERS:/GROUP", with no controllers in version 2. Every group above limits too.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, name; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, name);) {
    if (!controllers.empty() && controllers != "memory") continue;
    Path folder = root / "sys/fs/cgroup" / controllers;
    for (const Path& part : "." / Path(name).relative_path()) {
      folder /= part;
      if (double bytes = 0;
          std::ifstream(folder / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes")) >> bytes)
        limit = std::min(limit, bytes);
    }
  }
  return limit;
}

}  // namespace reprise
