#include "harness/results/result_file.hpp"

#include <fmt/format.h>

#include <numeric>

#include "support/errors.hpp"

namespace reprise {

Result read_result(const Path& path) {
  const Json document = parse_json(read_text_file(path), path);
  try {
    const int schema = document.at("schema");
    if (schema > result_schema) {
      throw InputError(fmt::format("{}: has schema {}, and this release reads up to {}: use a newer reprise",
                                   path.string(), schema, result_schema));
    }
    return {document.at("build"), document.at("machine"), document.at("command"), document.at("cases")};
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: not a reprise result: {}", path.string(), plain_cause(error)));
  }
}

void write_result(const Path& path, const Result& result) {
  write_text_file(path, to_text({{"schema", result_schema},
                                 {"build", result.build},
                                 {"machine", result.machine},
                                 {"command", result.command},
                                 {"cases", result.cases}}));
}

std::string describe_hardware(const Json& machine) {
  const Json cpu = machine.value("cpu", Json::object());
  std::string line = cpu.value("name", "unknown CPU");
  if (cpu.contains("hardware_threads"))
    line += fmt::format(", {} threads", cpu.at("hardware_threads").dump());
  const Json gpus = machine.value("gpus", Json::array());
  std::map<std::string, int> counts;
  for (const Json& gpu : gpus) ++counts[gpu.value("name", "unknown GPU")];
  for (const auto& [name, count] : counts)
    line += count > 1 ? fmt::format("; {} x {}", count, name) : "; " + name;
  return gpus.empty() ? line + "; no GPU" : line;
}

Json to_google_benchmark(const Result& result) {
  Json rows = Json::array();
  for (const Case& one : result.cases) {
    if (one.status != Status::Passed) continue;
    std::string name = one.key.workload + '/' + one.key.variant;
    for (const auto& [key, value] : one.key.parameters.values) name += '/' + key + ':' + to_string(value);
    // compare.py needs a cpu_time. Ours are all wall-clock times.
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
  return {{"context", {{"executable", "reprise"}, {"build", result.build}}}, {"benchmarks", rows}};
}

}  // namespace reprise
