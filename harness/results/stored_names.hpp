// Schema 1 keeps some facts in names: "x_error", "node_jobs_per_s", "threads_8", "cuda-tuned". This is the
// only code that knows those conventions. Everything else uses the typed fields of Case.
#pragma once

#include "harness/results/case.hpp"

namespace reprise {

/// The `metrics` and `series` of a stored case. They also hold its standard errors and its sustained run.
struct StoredFigures {
  std::map<std::string, double> metrics;
  std::vector<Series> series;
};

/// Throws std::logic_error if a metric or a series of the case would be read back as part of a sustained run.
void require_storable_names(const Case& one);

StoredFigures to_stored_figures(const Case& one);
/// Sets the case's `metrics`, `series` and `sustained`.
void from_stored_figures(StoredFigures stored, Case& one);

/// A paper's expressions use the stored names, so these also find "x_error" and "node_jobs_per_s".
std::optional<Metric> find_metric(const Case& one, const std::string& stored_name);
std::optional<Series> find_series(const Case& one, const std::string& stored_name);

/// The inverse of SweepPoint::stage_name(). It is empty for a stage that is not part of a sweep.
std::optional<SweepPoint> sweep_point_of(const std::string& stage_name);

/// Stands in for the field `tuned` in a file that lacks it.
bool is_named_as_tuned(const std::string& variant);

}  // namespace reprise
