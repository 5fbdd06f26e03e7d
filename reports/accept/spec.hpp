// The spec that offers are judged by, and that a delivery of nodes must meet. docs/tenders.md and
// docs/accepting.md give the format of its file.
#pragma once

#include <array>
#include <set>

#include "reports/accept/hardware.hpp"
#include "reports/accept/jobs.hpp"
#include "reports/compare/prices.hpp"

namespace reprise {

/// A figure of a case that a spec can bound.
struct Quantity {
  enum class Side : char { AtMost, AtLeast };
  /// How a spec that is written from a reference result bounds the quantity.
  enum class FromReference : char { WithTolerance, Exactly, NotAtAll };

  const char* key;   ///< In the spec's file.
  const char* name;  ///< For the sentence "its NAME was not measured".
  const char* unit;
  Side side = Side::AtMost;
  FromReference from_reference = FromReference::WithTolerance;
  bool may_be_negative = false;  ///< Otherwise a value of 0 or less counts as not measured.
  /// Reads the figure from a passed case. `stage` is the limit's, and matters only for a time.
  std::optional<double> (*of)(const Case& passed, const std::string& stage);
};

extern const std::array<Quantity, 6> spec_quantities;

struct Bound {
  const Quantity* quantity = nullptr;
  double value = 0;
};

/// A case that every node must have run and passed, and the bounds that it must meet.
struct Limit {
  std::string workload;
  std::string variant;
  Parameters parameters;                    ///< A case matches if it has these; it may have more.
  std::map<std::string, InputFile> inputs;  ///< The files that the case reads, if its input is not generated.
  std::optional<std::uint64_t> seed;
  std::string input_digest;
  std::optional<double> workload_version;
  std::optional<SustainMethod> sustain_method;  ///< The method that the bound on the throughput is for.
  Clock clock = Clock::Warm;                    ///< The one that the bound on the time is for.
  Scrutiny check = Scrutiny::Full;              ///< The loosest that a program may have had.
  std::string stage;  ///< If this is given, the bound on the time is for that stage and not for the total.
  std::vector<Bound> bounds;
};

struct Spec {
  Path folder;  ///< That of its file.
  bool every_case_right = true;
  std::vector<std::string> nodes;  ///< The nodes that must have a result, in lower case.
  std::vector<Limit> limits;
  std::vector<TenderJob> jobs;
  Hardware hardware;
  std::optional<double> sustain_s;  ///< For how long each job must have filled the node.
  std::string commit;  ///< The start of the commit that results must be from, if it is not empty.
  std::optional<Prices> prices;
};

/// A sentence on a limit that only a result of an earlier release can meet, or an empty string.
std::string outdated_limit(const Spec& spec);

/// For how long `run --spec` fills the node with a job, if the spec does not say.
constexpr double usual_sustain_s = 10;

/// What a spec may name in one workload.
struct WorkloadNames {
  std::set<std::string> variants;
  std::set<std::string> parameters;
  std::set<std::string> stages;
  std::set<std::string> inputs;
};
using Vocabulary = std::map<std::string, WorkloadNames>;

/// Adds the names that the machines' cases use.
void add_names(Vocabulary& vocabulary, const std::vector<Machine>& machines);

/// Throws InputError. A name that is not in `vocabulary` is refused too, because a misspelling would
/// otherwise look like a fault of the nodes.
Spec read_spec(const Path& file, const Vocabulary& vocabulary);

}  // namespace reprise
