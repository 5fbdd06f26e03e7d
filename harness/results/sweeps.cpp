#include "harness/results/sweeps.hpp"

#include <algorithm>

namespace reprise {
namespace {

// A planned case has no digests yet, and must still be found once it has been run.
CaseKey swept_key(CaseKey key) {
  key.threads = 0;
  for (auto& [name, input] : key.inputs) input.digest.clear();
  return key;
}

}  // namespace

Sweeps::Sweeps(const std::vector<CaseKey>& keys) {
  for (const CaseKey& key : keys) add(key);
}

Sweeps::Sweeps(const std::vector<Case>& cases) {
  for (const Case& one : cases) add(one.key);
}

Sweeps::Sweeps(const std::vector<const Case*>& cases) {
  for (const Case* one : cases) add(one->key);
}

void Sweeps::add(const CaseKey& key) {
  thread_counts_[swept_key(key)].insert(key.threads);
  Parameters& shared = shared_.try_emplace({key.workload, key.variant}, key.parameters).first->second;
  std::erase_if(shared.values, [&](const auto& parameter) {
    return std::ranges::count(key.parameters.values, parameter) == 0;
  });
}

bool Sweeps::sweeps_threads(const CaseKey& key) const { return thread_counts_.at(swept_key(key)).size() > 1; }

bool Sweeps::has_more_threads(const CaseKey& key) const {
  return *thread_counts_.at(swept_key(key)).rbegin() > key.threads;
}

Parameters Sweeps::swept_values(const CaseKey& key) const {
  const Parameters& shared = shared_.at({key.workload, key.variant});
  Parameters own = key.parameters;
  std::erase_if(own.values, [&](const auto& parameter) { return shared.values.contains(parameter.first); });
  if (sweeps_threads(key)) own.values.emplace("threads", static_cast<double>(key.threads));
  return own;
}

}  // namespace reprise
