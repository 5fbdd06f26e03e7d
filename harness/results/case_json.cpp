// Cases to and from JSON. Reading requires only the fields that results/schema.json requires.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "harness/results/result_file.hpp"

namespace reprise {
namespace {

[[noreturn]] void reject(const Json& in, const std::string& message) {
  throw Json::other_error::create(501, message, &in);
}

template <class T>
void put(Json& out, const char* key, const std::optional<T>& value) {
  if (value) out[key] = *value;
}

template <class T>
void get(const Json& in, const char* key, T& value) {
  if (in.contains(key)) in.at(key).get_to(value);
}

template <class T>
void get(const Json& in, const char* key, std::optional<T>& value) {
  if (in.contains(key)) value = in.at(key).get<T>();
}

template <class Enum>
Enum parse_enum(const Json& in, Enum last) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (in == to_string(static_cast<Enum>(i))) return static_cast<Enum>(i);
  }
  reject(in, "unknown value " + in.dump());
}

// Strict JSON has no NaN or infinity. The largest double fails any check, as they do.
double finite(double value) { return std::isfinite(value) ? value : std::numeric_limits<double>::max(); }

}  // namespace

// nlohmann finds these by argument-dependent lookup, so they cannot be in the unnamed namespace.

static void to_json(Json& out, const InputFile& input) {
  out = {{"file", input.file}, {"digest", input.digest}};
}
static void from_json(const Json& in, InputFile& input) { input = {in.at("file"), in.at("digest")}; }

static void to_json(Json& out, const Check& check) {
  out = {{"name", check.name}, {"value", finite(check.value)}, {"limit", check.limit}, {"why", check.why}};
  if (!check.passed() && !check.where.empty()) out["where"] = check.where;
}
static void from_json(const Json& in, Check& check) {
  check = {in.at("name"), in.at("value"), in.at("limit"), in.value("why", ""), in.value("where", "")};
}

static void to_json(Json& out, const Timing& timing) {
  out = {{"median", timing.median},
         {"low", timing.low},
         {"high", timing.high},
         {"interval", timing.extremes ? "extremes" : "95%"},
         {"samples", timing.samples}};
}
static void from_json(const Json& in, Timing& timing) {
  timing = {in.at("median"), in.at("low"), in.at("high"), in.value("interval", "") == "extremes",
            in.at("samples")};
  if (timing.samples.empty()) reject(in, "a timing has no samples");
}

static void to_json(Json& out, const Work& work) {
  out = {{"bytes", work.bytes},
         {"operations", work.operations},
         {"precision", work.fp64 ? "fp64" : "fp32"},
         {"transfer_bytes", work.transfer_bytes},
         {"stages", work.stages}};
}
static void from_json(const Json& in, Work& work) {
  work = {in.at("bytes"), in.at("operations"), in.at("precision") == "fp64", in.at("transfer_bytes"),
          in.at("stages")};
}

static void to_json(Json& out, const Floor& floor) {
  out = {{"seconds", floor.seconds}, {"bound", floor.bound}, {"measured_s", floor.measured_s}};
}
static void from_json(const Json& in, Floor& floor) {
  floor = {in.at("seconds"), in.at("bound"), in.at("measured_s")};
}

static void to_json(Json& out, const Speedup& speedup) {
  out = {{"clock", "total_s"}, {"best_cpu", speedup.best_cpu}};
  put(out, "over_serial", speedup.over_serial);
  put(out, "over_best_cpu", speedup.over_best_cpu);
}
static void from_json(const Json& in, Speedup& speedup) {
  get(in, "best_cpu", speedup.best_cpu);
  get(in, "over_serial", speedup.over_serial);
  get(in, "over_best_cpu", speedup.over_best_cpu);
}

static void to_json(Json& out, const Energy& energy) {
  out = {{"window_s", energy.window_s}};
  put(out, "gpu_j", energy.gpu_j);
  put(out, "cpu_j", energy.cpu_j);
}
static void from_json(const Json& in, Energy& energy) {
  energy.window_s = in.at("window_s");
  get(in, "gpu_j", energy.gpu_j);
  get(in, "cpu_j", energy.cpu_j);
}

static void to_json(Json& out, const Series& series) {
  const auto points = [](std::vector<double> values) {
    values.resize(std::min(values.size(), Series::most_points));
    std::ranges::transform(values, values.begin(), finite);
    return values;
  };
  out = {
      {"name", series.name}, {"x_label", series.x_label}, {"x", points(series.x)}, {"y", points(series.y)}};
  if (!series.error.empty()) out["error"] = points(series.error);
}
static void from_json(const Json& in, Series& series) {
  series = {in.at("name"), in.at("x_label"), in.at("x"), in.at("y"),
            in.value("error", std::vector<double>{})};
  if (series.x.size() != series.y.size()) reject(in, "a series has unequal numbers of x and y");
}

static void to_json(Json& out, const Preview& preview) {
  out = {{"name", preview.name},
         {"width", preview.width},
         {"height", preview.height},
         {"grey_hex", fmt::format("{:02x}", fmt::join(preview.pixels, ""))}};
}
static void from_json(const Json& in, Preview& preview) {
  preview = {in.at("name"), in.at("width"), in.at("height"), {}};
  const std::string hex = in.at("grey_hex");
  preview.pixels.resize(hex.size() / 2);
  const char* digits = hex.data();
  for (std::uint8_t& pixel : preview.pixels) {
    if (std::from_chars(digits, digits + 2, pixel, 16).ptr != digits + 2)
      reject(in, "grey_hex is not hexadecimal");
    digits += 2;
  }
}

Json to_json(const Value& value) {
  const auto* number = std::get_if<double>(&value);
  if (number == nullptr) return std::get<std::string>(value);
  const bool whole = *number == std::floor(*number) && std::abs(*number) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(*number)) : Json(*number);
}

void to_json(Json& out, const Parameters& parameters) {
  out = Json::object();
  for (const auto& [name, value] : parameters.values) out[name] = to_json(value);
}

void from_json(const Json& in, Parameters& parameters) {
  for (const auto& [name, value] : in.get_ref<const Json::object_t&>()) {
    parameters.values[name] =
        value.is_string() ? Value(value.get<std::string>()) : Value(value.get<double>());
  }
}

void to_json(Json& out, const CaseKey& key) {
  out = {{"workload", key.workload}, {"variant", key.variant}, {"parameters", key.parameters},
         {"seed", key.seed},         {"threads", key.threads}, {"device", key.device}};
  if (!key.inputs.empty()) out["inputs"] = key.inputs;
}

void from_json(const Json& in, CaseKey& key) {
  key.workload = in.at("workload");
  key.variant = in.at("variant");
  key.parameters = in.at("parameters");
  get(in, "seed", key.seed);
  get(in, "threads", key.threads);
  get(in, "device", key.device);
  get(in, "inputs", key.inputs);
}

void to_json(Json& out, const Case& one) {
  to_json(out, one.key);
  out["workload_version"] = one.workload_version;
  out["needs"] = to_string(one.needs);
  out["input_digest"] = one.input_digest;
  out["status"] = to_string(one.status);
  out["reason"] = one.reason;
  out["checks"] = one.checks;
  out["notes"] = one.notes;
  if (one.status != Status::Passed) return;
  out["setup_s"] = one.setup_s;
  out["total_s"] = one.total;
  out["stages"] = Json::object();
  for (const StageTiming& stage : one.stages) out["stages"][stage.name] = stage.timing;
  out["launches"] = one.launches;
  out["peak_host_bytes"] = one.peak_host_bytes;
  out["peak_device_bytes"] = one.peak_device_bytes;
  out["work"] = one.work;
  out["metrics"] = Json::object();
  for (const auto& [name, value] : one.metrics) out["metrics"][name] = finite(value);
  put(out, "energy", one.energy);
  put(out, "floor", one.floor);
  put(out, "speedup", one.speedup);
  if (!one.series.empty()) out["series"] = one.series;
  if (!one.previews.empty()) out["previews"] = one.previews;
}

void from_json(const Json& in, Case& one) {
  from_json(in, one.key);
  get(in, "workload_version", one.workload_version);
  if (in.contains("needs")) one.needs = parse_enum(in.at("needs"), Needs::GpuAndThreads);
  one.input_digest = in.at("input_digest");
  one.status = parse_enum(in.at("status"), Status::Skipped);
  one.reason = in.at("reason");
  one.checks = in.at("checks");
  get(in, "notes", one.notes);
  if (one.status != Status::Passed) return;
  one.setup_s = in.at("setup_s");
  one.total = in.at("total_s");
  for (const auto& [name, timing] : in.at("stages").items()) one.stages.push_back({name, timing});
  get(in, "launches", one.launches);
  one.launches.resize(one.total.samples.size());
  get(in, "peak_host_bytes", one.peak_host_bytes);
  get(in, "peak_device_bytes", one.peak_device_bytes);
  get(in, "work", one.work);
  get(in, "metrics", one.metrics);
  get(in, "energy", one.energy);
  get(in, "floor", one.floor);
  get(in, "speedup", one.speedup);
  get(in, "series", one.series);
  get(in, "previews", one.previews);
}

}  // namespace reprise
