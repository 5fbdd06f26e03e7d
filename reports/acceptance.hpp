// Holding a delivery to a spec. docs/comparing.md gives its format.
#pragma once

#include <set>

#include "reports/machines.hpp"

namespace reprise {

/// What every node must have run and passed, and within which bounds.
struct Limit {
  std::string workload;
  std::string variant;
  Parameters parameters;  ///< A case may have more.
  std::string input_digest;
  std::string stage;                     ///< Whose time is bounded, in place of the total.
  std::map<std::string, double> bounds;  ///< By key, such as "max_seconds".
  std::optional<double> workload_version;
};

struct Spec {
  bool every_case_right = true;
  std::vector<std::string> nodes;  ///< In lower case.
  std::vector<Limit> limits;
};

/// What a spec may name in one workload.
struct Names {
  std::set<std::string> variants;
  std::set<std::string> parameters;
  std::set<std::string> stages;
};
using Vocabulary = std::map<std::string, Names>;

void add_names(Vocabulary& vocabulary, const std::vector<Machine>& machines);

/// Throws InputError, for a misspelt name too, which would otherwise pass for a node's fault.
Spec read_spec(const Path& file, const Vocabulary& vocabulary);

/// Bounds that are `tolerance`, a share, worse than the reference. Throws InputError if a case of it failed.
Json spec_from(const Machine& reference, double tolerance);

struct Trial {
  std::string name;
  std::string miss;  ///< Empty if it was met.
};

struct NodeTrials {
  std::string node;
  std::vector<Trial> trials;
};

/// With an entry for each expected node that has no result, too.
std::vector<NodeTrials> hold_to(const Spec& spec, const std::vector<Machine>& machines);

std::string render_junit(const std::vector<NodeTrials>& nodes);

}  // namespace reprise
