#pragma once

#include <functional>

#include "variants/pulsar/search/workload.hpp"

namespace reprise::pulsar {

struct SearchRequest {
  Path file;
  SearchSettings settings;
  std::string variant;  ///< Empty for the one that finishes first.
  int device = 0;
};

struct SearchReport {
  SearchPlan plan;
  PulsarSearch::Output output;
  std::string variant;
};

/// Runs one of the harness's variants on a user's file. `announce` is told the plan before the work starts.
/// Throws InputError.
SearchReport search_file(const SearchRequest& request,
                         const std::function<void(const SearchPlan&)>& announce);

}  // namespace reprise::pulsar
