#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/results/case.hpp"
#include "support/files.hpp"

namespace reprise {

class Job;

struct InputSpec {
  std::string name;
  std::string description;
  bool required = true;  ///< Once any file is given.
};

struct WorkloadInfo {
  std::string field;
  std::string description;
  int version = 1;  ///< Raised when the work changes, so that old times are not compared with new.
  std::vector<std::string> stages;
  std::vector<ParameterSpec> parameters;
  /// For "quick", "paper" and "large": each problem's departures from the defaults.
  std::map<std::string, std::vector<Parameters>> sizes;
  std::vector<InputSpec> inputs;
};

/// Which input a workload is to make.
struct InputRequest {
  Parameters parameters;
  std::uint64_t seed = 0;
  std::map<std::string, Path> files;  ///< If empty, the input is generated.
  Path folder;                        ///< For files that the workload makes. Cases of one problem share it.
};

struct WorkloadEntry {
  std::string name;
  WorkloadInfo info;
  std::unique_ptr<Job> (*load)(const InputRequest&);
  /// Writes the generated input into the request's folder, and returns the files.
  std::vector<Path> (*generate)(const InputRequest&);
};

struct VariantInfo {
  std::string name;
  std::string description;
  Needs needs = Needs::OneThread;
  std::string follows;                    ///< The part of the paper that it implements, if any.
  std::vector<ParameterSpec> parameters;  ///< Its own, which may change the speed but not the answer.
};

struct VariantEntry {
  std::string workload;
  VariantInfo info;
  std::any factory;  ///< A VariantFactory of its workload; empty if it was not built.
  bool optimised = true;
};

class Registry {
 public:
  /// The first of a name stands, since two shared libraries in a process may each link one field.
  void add(WorkloadEntry workload);
  void add(VariantEntry variant);
  /// "WORKLOAD" or "WORKLOAD VARIANT", for each that was added again.
  [[nodiscard]] const std::vector<std::string>& repeated() const { return repeated_; }
  /// By workload and name.
  [[nodiscard]] const auto& all_variants() const { return variants_; }

  /// By field, then name.
  [[nodiscard]] std::vector<const WorkloadEntry*> workloads() const;
  /// In ladder order: the baseline, then by what they need, with tuned ones last.
  [[nodiscard]] std::vector<const VariantEntry*> variants(const std::string& workload) const;

  /// These throw InputError, naming the choices.
  [[nodiscard]] const WorkloadEntry& workload(const std::string& name) const;
  [[nodiscard]] const VariantEntry& variant(const std::string& workload, const std::string& name) const;

 private:
  std::map<std::string, WorkloadEntry> workloads_;
  std::map<std::pair<std::string, std::string>, VariantEntry> variants_;
  std::vector<std::string> repeated_;
};

Registry& registry();

}  // namespace reprise
