#pragma once

#include <future>

#include "harness/device/backend_choice.hpp"
#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

/// Chooses the backend of a search. Starting a GPU takes as long as reading a beam does, and the plan is
/// known from the header, so that can be done on other threads while the samples are read.
class EarlyChoice {
 public:
  explicit EarlyChoice(BackendChoice<PulsarSearch> choice) : choice_(std::move(choice)) {}

  /// Starts to choose, and to start the GPU if that is chosen.
  void start(const SearchPlan& plan);

  /// Waits for the choice, or makes it if start() was not called. Adds a note if the GPU turned out to be
  /// unusable, or throws InputError if the user had named it.
  BackendChoice<PulsarSearch>& finish(const SearchPlan& plan, std::vector<std::string>& notes);

 private:
  BackendChoice<PulsarSearch> choice_;
  std::vector<std::string> notes_;
  // Nobody asks for its result. The search would meet the same failures.
  std::future<std::shared_ptr<void>> warm_up_;
  std::future<void> choosing_;  // Last, as its thread writes the others.
};

}  // namespace reprise::pulsar
