#include "harness/results/stored_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string_view>

#include "support/text.hpp"

namespace reprise {
namespace {

using NumbersByName = std::map<std::string, double>;

constexpr std::string_view error_suffix = "_error";
constexpr const char* jobs_per_s_name = "node_jobs_per_s";
constexpr const char* time_axis = "seconds";

// The stored names of a sustained run's other fields, by their type.
template <class Field>
using Named = std::pair<const char*, std::optional<Field> SustainedRun::*>;
constexpr std::array<Named<int>, 4> sustained_counts{{{"node_job_parts", &SustainedRun::job_parts},
                                                      {"node_streams", &SustainedRun::streams},
                                                      {"node_jobs_in_flight", &SustainedRun::jobs_in_flight},
                                                      {"node_slowest_gpu", &SustainedRun::slowest_gpu}}};
constexpr std::array<Named<double>, 8> sustained_figures{
    {{"node_seconds", &SustainedRun::seconds},
     {"node_latency_median_s", &SustainedRun::latency_median_s},
     {"node_latency_p99_s", &SustainedRun::latency_p99_s},
     {"node_gpu_j", &SustainedRun::gpu_j},
     {"node_cpu_j", &SustainedRun::cpu_j},
     {"node_speed_fall", &SustainedRun::speed_fall},
     {"node_clock_fall", &SustainedRun::clock_fall},
     {"node_slowest_gpu_share", &SustainedRun::slowest_gpu_share}}};
constexpr std::array<Named<TimeSeries>, 2> sustained_curves{
    {{jobs_per_s_name, &SustainedRun::speed}, {"node_clock_mhz", &SustainedRun::clock_mhz}}};

std::string error_name(const std::string& metric) { return metric + std::string(error_suffix); }

bool is_int(double value) {
  return value == std::floor(value) && std::abs(value) <= std::numeric_limits<int>::max();
}

std::optional<double> find_number(const NumbersByName& numbers, const std::string& name) {
  const auto found = numbers.find(name);
  return found != numbers.end() ? std::optional(found->second) : std::nullopt;
}

NumbersByName stored_metrics(const Case& one) {
  NumbersByName stored;
  for (const auto& [name, metric] : one.metrics) {
    stored.emplace(name, metric.value);
    if (metric.standard_error) stored[error_name(name)] = *metric.standard_error;
  }
  if (!one.sustained) return stored;
  const SustainedRun& run = *one.sustained;
  stored[jobs_per_s_name] = run.jobs_per_s;
  for (const auto& [name, field] : sustained_counts) {
    if (const auto count = run.*field) stored[name] = *count;
  }
  for (const auto& [name, field] : sustained_figures) {
    if (const auto figure = run.*field) stored[name] = *figure;
  }
  return stored;
}

std::vector<Series> stored_series(const Case& one) {
  std::vector<Series> stored = one.series;
  if (!one.sustained) return stored;
  for (const auto& [name, field] : sustained_curves) {
    if (const auto& curve = *one.sustained.*field)
      stored.push_back({.name = name, .x_label = time_axis, .x = curve->seconds, .y = curve->values});
  }
  return stored;
}

// Moves the sustained run out of `stored`. What does not fit the typed record stays, so nothing is lost.
std::optional<SustainedRun> take_sustained_run(StoredFigures& stored) {
  const auto jobs_per_s = stored.metrics.extract(jobs_per_s_name);
  if (!jobs_per_s) return std::nullopt;
  SustainedRun run{.jobs_per_s = jobs_per_s.mapped()};
  for (const auto& [name, field] : sustained_counts) {
    const auto count = find_number(stored.metrics, name);
    if (!count || !is_int(*count)) continue;
    run.*field = static_cast<int>(*count);
    stored.metrics.erase(name);
  }
  for (const auto& [name, field] : sustained_figures) {
    run.*field = find_number(stored.metrics, name);
    stored.metrics.erase(name);
  }
  for (const auto& [name, field] : sustained_curves) {
    const auto curve = std::ranges::find(stored.series, name, &Series::name);
    if (curve == stored.series.end() || curve->x_label != time_axis || !curve->error.empty()) continue;
    run.*field = TimeSeries{.seconds = curve->x, .values = curve->y};
    stored.series.erase(curve);
  }
  return run;
}

}  // namespace

void require_storable_names(const Case& one) {
  const auto require = [](const std::string& name) {
    if (name.starts_with("node_"))
      throw std::logic_error(
          fmt::format("rename the figure '{}', as names that start with node_ are for --sustain", name));
  };
  for (const auto& [name, metric] : one.metrics) require(name);
  for (const Series& series : one.series) require(series.name);
}

StoredFigures to_stored_figures(const Case& one) {
  return {.metrics = stored_metrics(one), .series = stored_series(one)};
}

void from_stored_figures(StoredFigures stored, Case& one) {
  one.sustained = take_sustained_run(stored);
  one.series = std::move(stored.series);
  one.metrics.clear();
  for (const auto& [name, value] : stored.metrics) {
    const auto error = find_number(stored.metrics, error_name(name));
    const bool is_error_of_another =
        name.ends_with(error_suffix) &&
        stored.metrics.contains(name.substr(0, name.size() - error_suffix.size()));
    // An error that has an error of its own must also stay a metric, or the second one would be lost.
    if (!is_error_of_another || error) one.metrics[name] = {value, error};
  }
}

std::optional<Metric> find_metric(const Case& one, const std::string& stored_name) {
  const NumbersByName stored = stored_metrics(one);
  const auto value = find_number(stored, stored_name);
  if (!value) return std::nullopt;
  return Metric(*value, find_number(stored, error_name(stored_name)));
}

std::optional<Series> find_series(const Case& one, const std::string& stored_name) {
  const std::vector<Series> stored = stored_series(one);
  const auto found = std::ranges::find(stored, stored_name, &Series::name);
  return found != stored.end() ? std::optional(*found) : std::nullopt;
}

std::string SweepPoint::stage_name() const { return fmt::format("{}_{}", series, x); }

std::optional<SweepPoint> sweep_point_of(const std::string& stage_name) {
  const std::size_t separator = stage_name.rfind('_');
  if (separator == std::string::npos) return std::nullopt;
  const auto x = parse_number(stage_name.substr(separator + 1));
  if (!x) return std::nullopt;
  return SweepPoint{.series = stage_name.substr(0, separator), .x = *x};
}

bool is_named_as_tuned(const std::string& variant) { return variant.ends_with("-tuned"); }

}  // namespace reprise
