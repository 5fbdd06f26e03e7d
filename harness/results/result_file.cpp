// Reading requires only the fields that results/schema.json requires.
#include "harness/results/result_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>

#include "harness/results/json.hpp"
#include "harness/results/stored_names.hpp"
#include "harness/results/sweeps.hpp"
#include "reprise/errors.hpp"
#include "support/privacy.hpp"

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

// Strict JSON has no NaN or infinity. The largest double stands for them, as it too fails every check.
double finite(double value) { return std::isfinite(value) ? value : std::numeric_limits<double>::max(); }

}  // namespace

// The JSON library finds these by argument-dependent lookup, so they cannot be in the unnamed namespace.

static void to_json(Json& out, const InputFile& input) {
  out = {{"file", input.file}, {"digest", input.digest}};
}
static void from_json(const Json& in, InputFile& input) {
  input = {.file = in.at("file"), .digest = in.at("digest")};
}

static void to_json(Json& out, const Sampling& sampling) {
  out = {{"samples", sampling.samples}, {"launches", sampling.launches}, {"sustain_s", sampling.sustain_s}};
}
static void from_json(const Json& in, Sampling& sampling) {
  sampling = {.samples = in.at("samples"), .launches = in.at("launches"), .sustain_s = in.at("sustain_s")};
}

static void to_json(Json& out, const Check& check) {
  out = {{"name", check.name}, {"value", finite(check.value)}, {"limit", check.limit}, {"why", check.why}};
  if (!check.passed() && !check.where.empty()) out["where"] = check.where;
}
static void from_json(const Json& in, Check& check) {
  check = {.name = in.at("name"),
           .value = in.at("value"),
           .limit = in.at("limit"),
           .why = in.value("why", ""),
           .where = in.value("where", "")};
}

static void to_json(Json& out, const Timing& timing) {
  out = {{"median", timing.median},
         {"low", timing.low},
         {"high", timing.high},
         {"interval", timing.extremes ? "extremes" : "95%"},
         {"samples", timing.samples}};
}
static void from_json(const Json& in, Timing& timing) {
  timing = {.median = in.at("median"),
            .low = in.at("low"),
            .high = in.at("high"),
            .extremes = in.value("interval", "") == "extremes",
            .samples = in.at("samples")};
  if (timing.samples.empty()) reject(in, "a timing has no samples");
}

static void to_json(Json& out, const Work& work) {
  out = {{"bytes", work.bytes},
         {"operations", work.operations},
         {"precision", work.fp64 ? "fp64" : "fp32"},
         {"transfer_bytes", work.transfer_bytes},
         {"stages", work.stages}};
  if (work.cacheable_bytes > 0) out["cacheable_bytes"] = work.cacheable_bytes;
}
static void from_json(const Json& in, Work& work) {
  work = {.bytes = in.at("bytes"),
          .operations = in.at("operations"),
          .fp64 = in.at("precision") == "fp64",
          .transfer_bytes = in.at("transfer_bytes"),
          .stages = in.at("stages"),
          .cacheable_bytes = in.value("cacheable_bytes", 0.0)};
}

static void to_json(Json& out, const RunTime& time) {
  out = {{"total_s", time.total_s}, {"work_s", time.work_s}};
}
static void from_json(const Json& in, RunTime& time) {
  time = {.total_s = in.at("total_s"), .work_s = in.at("work_s")};
}

static void to_json(Json& out, const ProgramRecord& program) {
  out = {{"manifest", program.manifest},      {"clock", to_string(program.clock)},
         {"check", to_string(program.check)}, {"outputs", program.outputs},
         {"version", program.version},        {"digest", program.digest}};
}
static void from_json(const Json& in, ProgramRecord& program) {
  program = {.manifest = in.at("manifest"),
             .clock = parse_enum(in.at("clock"), Clock::Cold),
             .check = parse_enum(in.at("check"), Scrutiny::Truth),
             .outputs = in.at("outputs"),
             .version = in.at("version"),
             .digest = in.at("digest")};
}

static void to_json(Json& out, const Floor& floor) {
  out = {{"seconds", floor.seconds}, {"bound", floor.bound}, {"measured_s", floor.measured_s}};
}
static void from_json(const Json& in, Floor& floor) {
  floor = {.seconds = in.at("seconds"), .bound = in.at("bound"), .measured_s = in.at("measured_s")};
}

static void to_json(Json& out, const Speedup& speedup) {
  out = {{"clock", "total_s"}, {"best_cpu", speedup.best_cpu}};
  put(out, "over_serial", speedup.over_serial);
  put(out, "over_best_cpu", speedup.over_best_cpu);
  put(out, "cold_over_serial", speedup.cold_over_serial);
}
static void from_json(const Json& in, Speedup& speedup) {
  get(in, "best_cpu", speedup.best_cpu);
  get(in, "over_serial", speedup.over_serial);
  get(in, "over_best_cpu", speedup.over_best_cpu);
  get(in, "cold_over_serial", speedup.cold_over_serial);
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

static void to_json(Json& out, const KernelCounters& kernel) {
  out = {{"name", kernel.name},
         {"ranges", kernel.ranges},
         {"launches", kernel.launches},
         {"seconds", kernel.seconds},
         {"values", kernel.values}};
}
static void from_json(const Json& in, KernelCounters& kernel) {
  kernel = {.name = in.at("name"), .launches = in.at("launches"), .seconds = in.at("seconds")};
  get(in, "ranges", kernel.ranges);
  get(in, "values", kernel.values);
}

static void to_json(Json& out, const CaseCounters& counters) {
  out = {{"commit", counters.commit}, {"partial", counters.is_partial}, {"kernels", counters.kernels}};
}
static void from_json(const Json& in, CaseCounters& counters) {
  in.at("kernels").get_to(counters.kernels);
  get(in, "partial", counters.is_partial);
  get(in, "commit", counters.commit);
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
  series = {.name = in.at("name"),
            .x_label = in.at("x_label"),
            .x = in.at("x"),
            .y = in.at("y"),
            .error = in.value("error", std::vector<double>{})};
  if (series.x.size() != series.y.size()) reject(in, "a series has unequal numbers of x and y");
}

static void to_json(Json& out, const Preview& preview) {
  out = {{"name", preview.name},
         {"width", preview.width},
         {"height", preview.height},
         {"grey_hex", fmt::format("{:02x}", fmt::join(preview.pixels, ""))}};
}
static void from_json(const Json& in, Preview& preview) {
  preview = {.name = in.at("name"), .width = in.at("width"), .height = in.at("height")};
  const std::string hex = in.at("grey_hex");
  preview.pixels.resize(hex.size() / 2);
  const char* digits = hex.data();
  for (std::uint8_t& pixel : preview.pixels) {
    if (std::from_chars(digits, digits + 2, pixel, 16).ptr != digits + 2)
      reject(in, "grey_hex is not hexadecimal");
    digits += 2;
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
  out["tuned"] = one.tuned;
  put(out, "program", one.program);
  out["input_digest"] = one.input_digest;
  out["status"] = to_string(one.status);
  out["reason"] = one.reason;
  out["checks"] = one.checks;
  out["notes"] = one.notes;
  if (one.status != Status::Passed) return;
  out["setup_s"] = one.setup_s;
  put(out, "cold_s", one.cold);
  out["total_s"] = one.total;
  out["stages"] = Json::object();
  for (const StageTiming& stage : one.stages) out["stages"][stage.name] = stage.timing;
  out["launches"] = one.processes;
  put(out, "unseen_input", one.unseen);
  out["peak_host_bytes"] = one.peak_host_bytes;
  out["peak_device_bytes"] = one.peak_device_bytes;
  out["work"] = one.work;
  const StoredFigures figures = to_stored_figures(one);
  out["metrics"] = Json::object();
  for (const auto& [name, value] : figures.metrics) out["metrics"][name] = finite(value);
  if (const auto& run = one.sustained) {
    if (run->method != SustainMethod::OneAtATime) out["node_method"] = to_string(run->method);
    if (run->limit) out["node_limit"] = to_string(*run->limit);
  }
  put(out, "energy", one.energy);
  put(out, "floor", one.floor);
  put(out, "speedup", one.speedup);
  put(out, "counters", one.counters);
  if (!figures.series.empty()) out["series"] = figures.series;
  if (!one.previews.empty()) out["previews"] = one.previews;
}

void from_json(const Json& in, Case& one) {
  from_json(in, one.key);
  get(in, "workload_version", one.workload_version);
  if (in.contains("needs")) one.needs = parse_enum(in.at("needs"), Needs::GpuAndThreads);
  one.tuned = in.value("tuned", is_named_as_tuned(one.key.variant));
  get(in, "program", one.program);
  one.input_digest = in.at("input_digest");
  one.status = parse_enum(in.at("status"), Status::Skipped);
  one.reason = in.at("reason");
  one.checks = in.at("checks");
  get(in, "notes", one.notes);
  if (one.status != Status::Passed) return;
  one.setup_s = in.at("setup_s");
  get(in, "cold_s", one.cold);
  one.total = in.at("total_s");
  for (const auto& [name, timing] : in.at("stages").items())
    one.stages.push_back({.name = name, .timing = timing, .sweep_point = sweep_point_of(name)});
  get(in, "launches", one.processes);
  one.processes.resize(one.total.samples.size());
  get(in, "unseen_input", one.unseen);
  get(in, "peak_host_bytes", one.peak_host_bytes);
  get(in, "peak_device_bytes", one.peak_device_bytes);
  get(in, "work", one.work);
  StoredFigures figures;
  get(in, "metrics", figures.metrics);
  get(in, "series", figures.series);
  from_stored_figures(std::move(figures), one);
  if (auto& run = one.sustained) {
    if (in.contains("node_method")) run->method = parse_enum(in.at("node_method"), SustainMethod::Command);
    if (in.contains("node_limit")) run->limit = parse_enum(in.at("node_limit"), NodeLimit::Gpu);
  }
  get(in, "energy", one.energy);
  get(in, "floor", one.floor);
  get(in, "speedup", one.speedup);
  get(in, "counters", one.counters);
  get(in, "previews", one.previews);
}

void remove_folders(Case& one) {
  std::vector<Path> files;
  for (auto& [name, input] : one.key.inputs) {
    files.push_back(split_file_part(input.file).file);
    input.file = base_name(input.file);
  }
  one.reason = without_folders(one.reason, files);
  for (std::string& note : one.notes) note = without_folders(note, files);
  if (one.program) one.program->version = without_folders(one.program->version);
  for (Check& check : one.checks) check.where = without_folders(check.where, files);
}

void remove_folders(Result& result) {
  result.command = without_folders(result.command);
  for (auto& [language, flags] : result.build.flags) flags = without_folders(flags);
  for (std::optional<std::string>* cause :
       {&result.machine.gpu_unavailable, &result.machine.gpu_probe_failure}) {
    if (*cause) *cause = without_folders(**cause);
  }
  for (Case& one : result.cases) remove_folders(one);
}

Result read_result(const Path& path) {
  constexpr std::uintmax_t limit_mib = 4096;  // A large sweep is over the usual limit for text.
  const Json document = parse_json(read_text_file(path, limit_mib), path);
  try {
    const int schema = document.at("schema");
    if (schema > result_schema) {
      throw InputError(fmt::format("{}: has schema {}, and this release reads up to {}: use a newer reprise",
                                   path.string(), schema, result_schema));
    }
    if (!document.at("machine").is_object()) reject(document, "its machine is not an object");
    Result result{.build = document.at("build"),
                  .machine = document.at("machine"),
                  .command = document.at("command"),
                  .cases = document.at("cases")};
    get(document, "started", result.started);
    get(document, "finished", result.finished);
    get(document, "unfinished_cases", result.unfinished_cases);
    get(document, "sampling", result.sampling);
    get(document, "file_systems", result.file_systems);
    return result;
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: not a reprise result: {}", path.string(), plain_cause(error)));
  }
}

void write_result(const Path& path, const Result& result) {
  Json document{{"schema", result_schema},
                {"build", result.build},
                {"machine", result.machine},
                {"command", result.command}};
  put(document, "started", result.started);
  put(document, "finished", result.finished);
  put(document, "sampling", result.sampling);
  put(document, "file_systems", result.file_systems);
  document["cases"] = result.cases;
  if (!result.unfinished_cases.empty()) document["unfinished_cases"] = result.unfinished_cases;
  write_text_file(path, to_text(document));
}

void write_google_benchmark(const Path& path, const Result& result) {
  const Sweeps sweeps(result.cases);
  Json rows = Json::array();
  for (const Case& one : result.cases) {
    if (one.status != Status::Passed) continue;
    std::string name = one.key.workload + '/' + one.key.variant;
    for (const auto& [key, value] : one.key.parameters.values) name += '/' + key + ':' + to_string(value);
    if (sweeps.sweeps_threads(one.key)) name += "/threads:" + std::to_string(one.key.threads);
    if (!one.is_like_for_like())
      name += fmt::format("/clock:{}/check:{}", to_string(one.clock()), to_string(one.scrutiny()));
    // compare.py needs a cpu_time, so it gets the wall-clock time again.
    const auto add_row = [&](const std::string& suffix, double seconds, const Json& kind) {
      rows.push_back({{"name", name + suffix},
                      {"run_name", name},
                      {"repetitions", one.total.samples.size()},
                      {"iterations", 1},
                      {"real_time", seconds * 1e9},
                      {"cpu_time", seconds * 1e9},
                      {"time_unit", "ns"}});
      rows.back().update(kind);
    };
    const std::vector<double>& samples = one.total.samples;
    for (std::size_t i = 0; i < samples.size(); ++i)
      add_row("", samples[i], {{"run_type", "iteration"}, {"repetition_index", i}});
    const double mean = std::reduce(samples.begin(), samples.end()) / static_cast<double>(samples.size());
    for (const auto& [statistic, seconds] : {std::pair{"mean", mean}, {"median", one.total.median}})
      add_row(std::string("_") + statistic, seconds,
              {{"run_type", "aggregate"}, {"aggregate_name", statistic}, {"aggregate_unit", "time"}});
  }
  write_text_file(path, to_text({{"context", {{"executable", "reprise"}, {"build", result.build}}},
                                 {"benchmarks", rows}}));
}

bool is_benchmark_export(const Path& path) {
  return starts_like(path, R"(^\{\s*"context": \{\s*"executable": "reprise")");
}

}  // namespace reprise
