#include "harness/results/machine_record.hpp"

#include <concepts>

#include "harness/results/json.hpp"

namespace reprise {
namespace {

// Each record names its keys once, in visit_fields(), which serves both reading and writing.

template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

void visit_fields(Is<BuildRecord> auto& build, auto& field) {
  field("version", build.version);
  field("commit", build.commit);
  field("dirty", build.dirty);
  field("type", build.type);
  field("compilers", build.compilers);
  field("flags", build.flags);
  field("executable", build.executable);
}

void visit_fields(Is<CacheLevel> auto& cache, auto& field) {
  field("level", cache.level);
  field("bytes", cache.bytes);
  field("instances", cache.instances);
}

void visit_fields(Is<CpuRecord> auto& cpu, auto& field) {
  field("name", cpu.name);
  field("packages", cpu.packages);
  field("cores", cpu.cores);
  field("hardware_threads", cpu.hardware_threads);
  field("numa_nodes", cpu.numa_nodes);
  field("caches", cpu.caches);
  field("clock_mhz", cpu.clock_mhz);
  field("governor", cpu.governor);
  field("instruction_set", cpu.instruction_set);
}

void visit_fields(Is<OsRecord> auto& os, auto& field) {
  field("name", os.name);
  field("kernel", os.kernel);
  field("architecture", os.architecture);
}

void visit_fields(Is<GpuRecord> auto& gpu, auto& field) {
  field("name", gpu.name);
  field("compute_capability", gpu.compute_capability);
  field("multiprocessors", gpu.multiprocessors);
  field("memory_bytes", gpu.memory_bytes);
  field("l2_bytes", gpu.l2_bytes);
  field("driver", gpu.driver);
  field("cuda_driver", gpu.cuda_driver);
  field("core_clock_mhz", gpu.core_clock_mhz);
  field("memory_clock_mhz", gpu.memory_clock_mhz);
  field("power_limit_w", gpu.power_limit_w);
  field("ecc", gpu.ecc);
  if (auto* const uuid = field.if_present("uuid", gpu.uuid)) field("uuid", *uuid);
}

void visit_fields(Is<Binding> auto& binding, auto& field) {
  field("cpus", binding.cpus);
  if (auto* const limit = field.if_present("cpu_limit", binding.cpu_limit)) field("cpu_limit", *limit);
  field("openmp_environment", binding.openmp_environment);
}

void visit_fields(Is<Ceilings> auto& ceilings, auto& field) {
  field("host_threads", ceilings.host.threads);
  field("host_copy_bytes_per_s", ceilings.host.copy_bytes_per_s);
  field("host_read_bytes_per_s", ceilings.host.read_bytes_per_s);
  field("host_fp32_flops", ceilings.host.fp32_flops);
  field("host_fp64_flops", ceilings.host.fp64_flops);
  auto* const gpu = field.if_present("device", ceilings.gpu);
  if (gpu == nullptr) return;
  field("device", gpu->device);
  field("device_copy_bytes_per_s", gpu->copy_bytes_per_s);
  field("device_read_bytes_per_s", gpu->read_bytes_per_s);
  field("device_fp32_flops", gpu->fp32_flops);
  field("device_fp64_flops", gpu->fp64_flops);
  field("upload_bytes_per_s", gpu->upload_bytes_per_s);
  field("download_bytes_per_s", gpu->download_bytes_per_s);
  field("launch_s", gpu->kernel_launch_s);
}

void visit_fields(Is<MachineRecord> auto& machine, auto& field) {
  field("name", machine.name);
  field("cpu", machine.cpu);
  field("memory_bytes", machine.memory_bytes);
  field("os", machine.os);
  if (auto* const binding = field.if_present("binding", machine.binding)) field("binding", *binding);
  field("range_s", machine.range_s);
  field("gpus", machine.gpus);
  field("ceilings", machine.ceilings);
  if (auto* const reason = field.if_present("gpu_unavailable", machine.gpu_unavailable))
    field("gpu_unavailable", *reason);
  if (auto* const reason = field.if_present("gpu_probe_failure", machine.gpu_probe_failure))
    field("gpu_probe_failure", *reason);
}

class Writer {
 public:
  template <class T>
  static Json encode(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      return value;
    } else {
      Writer writer;
      visit_fields(value, writer);
      return std::move(writer.object_);
    }
  }
  static Json encode(const std::string& text) { return text; }
  static Json encode(const std::map<std::string, std::string>& texts) { return texts; }
  template <class T>
  static Json encode(const std::optional<T>& value) {
    return or_null(value);
  }
  template <class T>
  static Json encode(const std::vector<T>& values) {
    Json list = Json::array();
    for (const T& value : values) list.push_back(encode(value));
    return list;
  }

  void operator()(const char* key, const auto& value) { object_[key] = encode(value); }
  template <class T>
  static const T* if_present(const char* /*key*/, const std::optional<T>& value) {
    return value ? &*value : nullptr;
  }

 private:
  Json object_ = Json::object();
};

// A value of an unexpected type leaves its field at the default, and decode() then returns false. The file is
// not refused, since the record only describes the measurements, and the value survives in OriginalJson.
class Reader {
 public:
  template <class T>
  static bool decode(const Json& in, T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      const bool fits = std::is_same_v<T, bool> ? in.is_boolean()
                        : std::is_integral_v<T> ? in.is_number_integer()
                                                : in.is_number();
      if (fits) in.get_to(value);
      return fits;
    } else {
      Reader reader(in);
      visit_fields(value, reader);
      return in.is_object();
    }
  }
  static bool decode(const Json& in, std::string& text) {
    if (in.is_string()) in.get_to(text);
    return in.is_string();
  }
  static bool decode(const Json& in, std::map<std::string, std::string>& texts) {
    if (!in.is_object()) return false;
    for (const auto& [key, text] : in.items()) decode(text, texts[key]);
    return true;
  }
  template <class T>
  static bool decode(const Json& in, std::optional<T>& value) {
    if (!decode(in, value.emplace())) value.reset();
    return value.has_value();
  }
  template <class T>
  static bool decode(const Json& in, std::vector<T>& values) {
    if (!in.is_array()) return false;
    for (const Json& element : in) decode(element, values.emplace_back());
    return true;
  }

  void operator()(const char* key, auto& value) const {
    if (object_.contains(key)) decode(object_.at(key), value);
  }
  template <class T>
  T* if_present(const char* key, std::optional<T>& value) const {
    return object_.contains(key) ? &value.emplace() : nullptr;
  }

 private:
  explicit Reader(const Json& object) : object_(object) {}

  const Json& object_;
};

// Makes in `stored` the changes that lead from `before` to `after`, and leaves the rest of it alone.
void apply_changes(Json& stored, const Json& before, const Json& after) {
  if (before == after) return;
  if (!stored.is_object() || !before.is_object() || !after.is_object()) {
    stored = after;
    return;
  }
  for (const auto& [key, value] : before.items()) {
    if (!after.contains(key)) stored.erase(key);
  }
  for (const auto& [key, value] : after.items()) {
    if (!before.contains(key)) {
      stored[key] = value;
    } else if (before.at(key) != value) {
      apply_changes(stored[key], before.at(key), value);
    }
  }
}

template <class Record>
Record read_record(const Json& in) {
  Record record;
  Reader::decode(in, record);
  record.original.json = std::make_shared<const Json>(in);
  return record;
}

template <class Record>
Json write_record(const Record& record) {
  if (!record.original.json) return Writer::encode(record);
  Json stored = *record.original.json;
  apply_changes(stored, Writer::encode(read_record<Record>(stored)), Writer::encode(record));
  return stored;
}

// By convention, a key ends in its unit.
Property::Unit unit_of(const std::string& key) {
  if (key.ends_with("bytes_per_s")) return Property::Unit::BytesPerSecond;
  if (key.ends_with("flops")) return Property::Unit::Flops;
  if (key.ends_with("bytes")) return Property::Unit::Bytes;
  return key.ends_with("_s") ? Property::Unit::Seconds : Property::Unit::None;
}

Property::Content content_of(const Json& leaf) {
  if (leaf.is_structured()) return Property::EmptyList{};
  if (leaf.is_boolean()) return leaf.get<bool>();
  if (leaf.is_number()) return leaf.get<double>();
  if (leaf.is_string()) return leaf.get<std::string>();
  return {};
}

void add_properties(const Json& parent, std::vector<std::string>& path, std::vector<Property>& properties) {
  for (const auto& [key, value] : parent.items()) {
    path.push_back(key);
    if (value.is_structured() && !value.empty()) {
      add_properties(value, path, properties);
    } else {
      properties.push_back({.path = path, .content = content_of(value), .unit = unit_of(key)});
    }
    path.pop_back();
  }
}

std::vector<Property> properties_in(const Json& record) {
  std::vector<std::string> path;
  std::vector<Property> properties;
  if (record.is_object()) add_properties(record, path, properties);
  return properties;
}

}  // namespace

std::string describe_hardware(const MachineRecord& machine) {
  std::string line = machine.cpu.name;
  if (machine.cpu.hardware_threads > 0)
    line += ", " + std::to_string(machine.cpu.hardware_threads) +
            (machine.cpu.hardware_threads == 1 ? " thread" : " threads");
  std::map<std::string, int> counts;
  for (const GpuRecord& gpu : machine.gpus) ++counts[gpu.name];
  for (const auto& [name, count] : counts)
    line += (count > 1 ? "; " + std::to_string(count) + " x " : "; ") + name;
  return machine.gpus.empty() ? line + "; no GPU" : line;
}

std::vector<Property> properties_of(const MachineRecord& machine) {
  return properties_in(write_record(machine));
}

std::vector<Property> properties_of(const BuildRecord& build) { return properties_in(write_record(build)); }

std::string to_json_text(const MachineRecord& machine) { return to_text(write_record(machine)); }

void to_json(Json& out, const MachineRecord& machine) { out = write_record(machine); }
void from_json(const Json& in, MachineRecord& machine) { machine = read_record<MachineRecord>(in); }
void to_json(Json& out, const BuildRecord& build) { out = write_record(build); }
void from_json(const Json& in, BuildRecord& build) { build = read_record<BuildRecord>(in); }

}  // namespace reprise
