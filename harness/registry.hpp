// The workloads and variants of this program, which register themselves before main() starts.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/program_files.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"

namespace reprise {

class BatchCommand;
class Fixture;

/// A workload's batch command, whose job --sustain repeats in place of the variant's bare run.
struct CommandHook {
  /// Throws InputError if the command does not take this input. harness/batch_command.hpp has the type.
  std::unique_ptr<BatchCommand> (*open)(const InputRequest&) = nullptr;
  /// The variants that may do several jobs at once in one process. Any other gets a process for each job.
  std::vector<std::string> thread_safe_variants;
  std::string job = "one run, from files to files";  ///< What a tender's annex calls one of its jobs.
  bool needs_files = false;                          ///< A generated input then gets the variant's bare runs.

  [[nodiscard]] bool takes(bool has_files) const { return open != nullptr && (has_files || !needs_files); }
};

struct WorkloadEntry {
  std::string name;
  WorkloadInfo info;
  std::function<std::unique_ptr<Fixture>(const InputRequest&)> load;
  /// Writes the generated input into the request's folder, and returns the files.
  std::vector<Path> (*generate)(const InputRequest&);
  const std::type_info* job = &typeid(void);  ///< The type for which its variants must be registered.
  CommandHook command = {};
  ProgramInterface programs = {};
};

class Registry {
 public:
  /// If a name is taken, the first registration is kept, and repeated() lists the name.
  void add(WorkloadEntry workload);
  void add(VariantEntry variant);
  /// "WORKLOAD" or "WORKLOAD VARIANT", for each that was added again.
  [[nodiscard]] const std::vector<std::string>& repeated() const { return repeated_; }
  /// A map from a workload's name and a variant's name to the variant.
  [[nodiscard]] const auto& all_variants() const { return variants_; }

  /// The workloads, sorted by field and then by name.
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
