#include "support/job_limits.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "support/text.hpp"

namespace reprise {
namespace {

// The folders of this process's control groups for one controller. A group's limit also holds for the groups
// below it, so those above are included. The files' names tell version 1 from version 2.
std::vector<Path> control_groups(const Path& root, const std::string& controller) {
  std::vector<Path> folders;
  // Lines are "NUMBER:CONTROLLERS:/GROUP", with no controllers in version 2.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, name; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, name);) {
    if (!controllers.empty() && std::ranges::count(split(controllers, ","), controller) == 0) continue;
    Path folder = root / "sys/fs/cgroup" / controllers;
    for (const Path& part : "." / Path(name).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

}  // namespace

double memory_limit(const Path& root) {
  auto limit = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit set{}; getrlimit(resource, &set) == 0)
      limit = std::min(limit, static_cast<double>(set.rlim_cur));
  }
  for (const Path& group : control_groups(root, "memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (double bytes = 0; std::ifstream(group / file) >> bytes) limit = std::min(limit, bytes);
    }
  }
  return limit;
}

double cpu_limit(const Path& root) {
  double limit = INFINITY;
  for (const Path& group : control_groups(root, "cpu")) {
    // With no quota, version 2 writes "max" and version 1 writes -1.
    double quota = 0;
    double period = 0;
    const bool is_set = std::ifstream(group / "cpu.max") >> quota >> period ||
                        (std::ifstream(group / "cpu.cfs_quota_us") >> quota &&
                         std::ifstream(group / "cpu.cfs_period_us") >> period);
    if (is_set && quota > 0 && period > 0) limit = std::min(limit, quota / period);
  }
  // A cluster need not confine a job to its allocation.
  if (const char* const allocated = std::getenv("SLURM_CPUS_ON_NODE")) {
    if (const double cpus = parse_number(allocated).value_or(0); cpus >= 1) limit = std::min(limit, cpus);
  }
  return limit;
}

// A fraction is rounded down, because a process that exceeds its quota is stopped for the rest of a period.
int threads_within_limit(int wanted) {
  static const double limit = std::max(cpu_limit(), 1.0);
  return static_cast<int>(std::min<double>(wanted, limit));
}

}  // namespace reprise
