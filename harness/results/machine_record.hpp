// What a result file says of the machine and of the build that produced it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "harness/results/json_fwd.hpp"

namespace reprise {

/// A record as its file had it; null for a record that was made in memory. Only the codec looks inside. It
/// lets a record be written back with the keys that this release does not know, and without the keys that the
/// file lacked.
struct OriginalJson {
  std::shared_ptr<const Json> json;

  /// Records are compared by their typed fields alone.
  bool operator==(const OriginalJson& /*other*/) const { return true; }
};

struct BuildRecord {
  std::optional<std::string> version;
  std::optional<std::string> commit;  ///< An empty string for a build outside a git checkout.
  bool dirty = false;                 ///< The checkout had uncommitted changes.
  std::string type;                   ///< CMake's build type.
  std::map<std::string, std::string> compilers;
  std::map<std::string, std::string> flags;
  std::string executable;  ///< A digest of the program's file.
  OriginalJson original;

  bool operator==(const BuildRecord&) const = default;
};

struct CacheLevel {
  int level = 0;
  std::uint64_t bytes = 0;  ///< The size of one instance.
  int instances = 0;
};

struct CpuRecord {
  std::string name = "unknown CPU";
  int packages = 0;
  int cores = 0;
  int hardware_threads = 0;
  int numa_nodes = 0;
  std::vector<CacheLevel> caches;
  std::optional<double> clock_mhz;
  std::string governor;
  std::string instruction_set;  ///< The vector instructions with which the ceilings were measured.
};

struct OsRecord {
  std::string name;
  std::string kernel;
  std::string architecture;
};

/// The optional fields come from NVML, and are empty where it cannot read them.
struct GpuRecord {
  std::string name = "unknown GPU";
  std::string compute_capability;
  int multiprocessors = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t l2_bytes = 0;
  std::optional<std::string> driver;
  std::string cuda_driver;
  std::optional<double> core_clock_mhz;
  std::optional<double> memory_clock_mhz;
  std::optional<double> power_limit_w;
  bool ecc = false;
  std::optional<std::string> uuid;  ///< As nvidia-smi prints it.
};

/// Where the processes that time the cases may run.
struct Binding {
  std::string cpus;  ///< The hardware threads that each of them may use, as in "0-7,16-23".
  /// The CPUs' worth of time that a control group or Slurm allows, if that is less.
  std::optional<double> cpu_limit;
  /// OpenMP's variables as the user had set them. They do not reach those processes.
  std::map<std::string, std::string> openmp_environment;
};

/// The highest rates that were measured on the host, using all of its threads.
struct HostCeilings {
  int threads = 0;
  double copy_bytes_per_s = 0;  ///< Counts both the bytes read and the bytes written.
  double read_bytes_per_s = 0;
  double fp32_flops = 0;
  double fp64_flops = 0;
};

/// The highest rates that were measured on one GPU.
struct GpuCeilings {
  int device = 0;
  double copy_bytes_per_s = 0;  ///< Counts both the bytes read and the bytes written.
  double read_bytes_per_s = 0;
  double fp32_flops = 0;
  double fp64_flops = 0;
  double upload_bytes_per_s = 0;
  double download_bytes_per_s = 0;
  double kernel_launch_s = 0;
};

struct Ceilings {
  HostCeilings host;
  std::optional<GpuCeilings> gpu;
};

/// A field that a file lacks keeps its default.
struct MachineRecord {
  std::string name;  ///< The host name, or the user's label.
  CpuRecord cpu;
  std::uint64_t memory_bytes = 0;
  OsRecord os;
  std::optional<Binding> binding;
  double range_s = 0;  ///< The time that it takes to open and close one NVTX range.
  std::vector<GpuRecord> gpus;
  Ceilings ceilings;
  std::optional<std::string> gpu_unavailable;    ///< Why no GPU can be used.
  std::optional<std::string> gpu_probe_failure;  ///< How the process that measured the GPU failed.
  OriginalJson original;
};

/// Names the processors in one line, such as "Xeon 8488C, 16 threads; NVIDIA H200".
std::string describe_hardware(const MachineRecord& machine);

/// One leaf of a stored record. Reports list records by their properties, so that they also show the keys
/// that a later release has added.
struct Property {
  struct EmptyList {
    bool operator==(const EmptyList&) const = default;
  };
  /// std::monostate stands for null.
  using Content = std::variant<std::monostate, EmptyList, bool, double, std::string>;
  enum class Unit : char { None, Seconds, Bytes, BytesPerSecond, Flops };

  std::vector<std::string> path;  ///< Such as {"gpus", "0", "ecc"}.
  Content content;
  Unit unit = Unit::None;
};

/// These keep the order of the file.
std::vector<Property> properties_of(const MachineRecord& machine);

std::vector<Property> properties_of(const BuildRecord& build);

/// Returns the `machine` object of a result file, as indented JSON.
std::string to_json_text(const MachineRecord& machine);

void to_json(Json& out, const MachineRecord& machine);
void from_json(const Json& in, MachineRecord& machine);
void to_json(Json& out, const BuildRecord& build);
void from_json(const Json& in, BuildRecord& build);

}  // namespace reprise
