#include "harness/machine/placement.hpp"

#include <fmt/format.h>
#include <mntent.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <string_view>

#include "support/job_limits.hpp"

namespace reprise {
namespace {

constexpr std::array placing_variables{"OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OMP_DYNAMIC",
                                       "OMP_PROC_BIND",   "OMP_PLACES",       "GOMP_CPU_AFFINITY"};

// Room for 8192 hardware threads, the most that Linux can be built for.
std::array<cpu_set_t, 8> first_affinity;

void remember_affinity(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  sched_getaffinity(0, sizeof first_affinity, first_affinity.data());
}

// The loader calls this before the constructors of shared libraries, among which is OpenMP's runtime.
[[gnu::section(".preinit_array"), gnu::used]] constexpr auto* before_openmp = &remember_affinity;

// As in "0-7,16-23".
std::string format_ranges(const std::vector<int>& numbers) {
  std::string text;
  for (auto first = numbers.begin(); first != numbers.end();) {
    auto last = first;
    while (last + 1 != numbers.end() && last[1] == *last + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", *first);
    if (last != first) text += fmt::format("-{}", *last);
    first = last + 1;
  }
  return text;
}

}  // namespace

const std::vector<int>& job_cpus() {
  static const std::vector<int> cpus = [] {
    std::vector<int> numbers;
    for (int cpu = 0; cpu < CPU_SETSIZE * std::ssize(first_affinity); ++cpu) {
      if (CPU_ISSET_S(cpu, sizeof first_affinity, first_affinity.data())) numbers.push_back(cpu);
    }
    return numbers;
  }();
  return cpus;
}

int usable_threads() { return threads_within_limit(static_cast<int>(job_cpus().size())); }

int default_threads() {
  // Binding can shrink OpenMP's own default, so that counts only if the user has set it.
  static const int asked =
      std::getenv("OMP_NUM_THREADS") != nullptr ? omp_get_max_threads() : usable_threads();
  return std::min({asked, omp_get_thread_limit(), usable_threads()});
}

std::string why_fewer_threads() {
  if (default_threads() == usable_threads()) return "";
  return fmt::format("{} has cut the threads to {}, of the {} that can run here",
                     default_threads() == omp_get_thread_limit() ? "OMP_THREAD_LIMIT" : "OMP_NUM_THREADS",
                     default_threads(), usable_threads());
}

std::vector<char*> unbind_for_children() {
  sched_setaffinity(0, sizeof first_affinity, first_affinity.data());
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (std::ranges::count(placing_variables, text.substr(0, text.find('='))) == 0)
      environment.push_back(*entry);
  }
  // LLVM's OpenMP lets idle threads spin for 200 ms, even after a pause. Those that made the input or flushed
  // the caches would then slow a one-thread variant, and be taken for its own.
  static std::string short_spin = "KMP_BLOCKTIME=1";
  if (std::getenv("KMP_BLOCKTIME") == nullptr && std::getenv("OMP_WAIT_POLICY") == nullptr)
    environment.push_back(short_spin.data());
  environment.push_back(nullptr);
  return environment;
}

Binding describe_binding() {
  Binding binding{.cpus = format_ranges(job_cpus())};
  if (const double limit = cpu_limit(); limit < std::ssize(job_cpus())) binding.cpu_limit = limit;
  for (const char* name : placing_variables) {
    if (const char* const value = std::getenv(name)) binding.openmp_environment[name] = value;
  }
  return binding;
}

FirstTouch::Touch parallel_touch(int threads) {
  return [threads](std::byte* pages, std::size_t bytes) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
#pragma omp parallel for schedule(static) num_threads(threads) if (bytes > page)
    for (std::size_t offset = 0; offset < bytes; offset += page) pages[offset] = std::byte{0};
  };
}

std::string file_system_of(const Path& path, const Path& mounts) {
  std::error_code unreadable;
  const std::string inside =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreadable) / "";
  const std::unique_ptr<FILE, int (*)(FILE*)> table(setmntent(mounts.c_str(), "r"), endmntent);
  std::string type = "unknown";
  std::size_t longest = 0;
  // Of two mounts at one place, the later hides the earlier.
  while (const mntent* const mount = table ? getmntent(table.get()) : nullptr) {
    const std::string place = Path(mount->mnt_dir) / "";
    if (!inside.starts_with(place) || place.size() < longest) continue;
    longest = place.size();
    type = mount->mnt_type;
  }
  return type;
}

}  // namespace reprise
