#pragma once

#include <functional>

#include "harness/device/backend_choice.hpp"
#include "support/files.hpp"
#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

struct SearchRequest {
  Path file;
  SearchSettings settings;
  BackendChoice<PulsarSearch> backend;
};

struct SearchReport {
  SearchPlan plan;
  PulsarSearch::Output output;
  std::string variant;
};

/// Searches a user's file. `announce` is told the plan before the work starts.
/// Throws InputError.
SearchReport search_file(const SearchRequest& request,
                         const std::function<void(const SearchPlan&)>& announce);

}  // namespace reprise::pulsar
