#include "support/memory_room.hpp"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "support/job_limits.hpp"

namespace reprise {
namespace {

double limit_of(decltype(RLIMIT_AS) resource) {
  rlimit set{};
  return getrlimit(resource, &set) == 0 && set.rlim_cur != RLIM_INFINITY ? static_cast<double>(set.rlim_cur)
                                                                         : INFINITY;
}

double stack_bytes() {
  pthread_attr_t defaults{};
  std::size_t bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return static_cast<double>(bytes);
}

}  // namespace

double memory_room(int threads) {
  // In pages.
  double addresses = 0;
  double resident = 0;
  double other = 0;
  double data = 0;
  std::ifstream("/proc/self/statm") >> addresses >> resident >> other >> other >> other >> data;
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  const double stacks = threads * stack_bytes();
  return std::min({memory_limit() - resident * page, limit_of(RLIMIT_AS) - addresses * page - stacks,
                   limit_of(RLIMIT_DATA) - data * page - stacks});
}

void share_heap_under_address_limit() {
  if (std::isfinite(limit_of(RLIMIT_AS))) mallopt(M_ARENA_MAX, 1);
}

}  // namespace reprise
