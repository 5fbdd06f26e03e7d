#include "harness/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "reprise/errors.hpp"
#include "support/suggestion.hpp"
#include "support/text.hpp"

namespace reprise {

void Registry::add(WorkloadEntry workload) {
  const std::string name = workload.name;
  if (!workloads_.emplace(name, std::move(workload)).second) repeated_.push_back(name);
}

void Registry::add(VariantEntry variant) {
  const std::pair key{variant.workload, variant.info.name};
  if (!variants_.emplace(key, std::move(variant)).second) repeated_.push_back(key.first + ' ' + key.second);
}

std::vector<const WorkloadEntry*> Registry::workloads() const {
  std::vector<const WorkloadEntry*> all;
  all.reserve(workloads_.size());
  for (const auto& [name, workload] : workloads_) all.push_back(&workload);
  std::ranges::sort(all, {},
                    [](const WorkloadEntry* entry) { return std::tie(entry->info.field, entry->name); });
  return all;
}

std::vector<const VariantEntry*> Registry::variants(const std::string& workload) const {
  std::vector<const VariantEntry*> ladder;
  for (const auto& [key, variant] : variants_) {
    if (key.first == workload) ladder.push_back(&variant);
  }
  std::ranges::sort(ladder, {}, [](const VariantEntry* entry) {
    const VariantInfo& info = entry->info;
    return std::tuple(info.name != baseline_variant, info.tuned, info.needs, info.name);
  });
  return ladder;
}

const WorkloadEntry& Registry::workload(const std::string& name) const {
  if (const auto found = workloads_.find(lower_case(name)); found != workloads_.end()) return found->second;
  std::vector<std::string> names;
  for (const WorkloadEntry* entry : workloads()) names.push_back(entry->name);
  throw InputError(fmt::format("no workload is named '{}'{}", name, choices(name, names)));
}

const VariantEntry& Registry::variant(const std::string& workload, const std::string& name) const {
  if (const auto found = variants_.find({workload, lower_case(name)}); found != variants_.end()) {
    return found->second;
  }
  std::vector<std::string> names;
  for (const VariantEntry* entry : variants(workload)) names.push_back(entry->info.name);
  throw InputError(fmt::format("{} has no variant '{}'{}", workload, name, choices(name, names)));
}

void add_to_registry(VariantEntry variant) { registry().add(std::move(variant)); }

Registry& registry() {
  static Registry instance;
  return instance;
}

}  // namespace reprise
