#pragma once

#include <functional>

#include "harness/device/backend_choice.hpp"
#include "support/outputs.hpp"
#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

struct SearchRequest {
  Path file;
  SearchSettings settings;
  Path plots;  ///< The folder for the candidates' pictures, if they are wanted.
  BackendChoice<PulsarSearch> backend;
};

struct SearchReport {
  SearchPlan plan;
  PulsarSearch::Output output;
  std::string variant;
  std::vector<Path> plots;  ///< Of the first candidates, in order.
};

/// Cleans and searches a user's file, and refines the sifted candidates. `announce` is told the plan before
/// the work starts. Throws InputError.
SearchReport search_file(const SearchRequest& request, Outputs& outputs,
                         const std::function<void(const SearchPlan&)>& announce);

}  // namespace reprise::pulsar
