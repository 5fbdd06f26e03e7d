#include <fmt/format.h>

#include <algorithm>

#include "cli/common.hpp"
#include "reports/accept/node_list.hpp"
#include "reports/common/one_line.hpp"
#include "reports/render/data_formats.hpp"
#include "reprise/errors.hpp"

namespace reprise::cli {
namespace {

Vocabulary registered_names() {
  Vocabulary vocabulary;
  for (const WorkloadEntry* workload : registry().workloads()) {
    WorkloadNames& names = vocabulary[workload->name];
    names.stages = {workload->info.stages.begin(), workload->info.stages.end()};
    for (const ParameterSpec& spec : workload->info.parameters) names.parameters.insert(spec.name);
    for (const VariantEntry* variant : registry().variants(workload->name)) {
      names.variants.insert(variant->info.name);
      for (const ParameterSpec& spec : parameters_of(variant->info)) names.parameters.insert(spec.name);
    }
  }
  return vocabulary;
}

class Accept : public Command {
 public:
  Description describe() override {
    return {"accept",
            "Hold results to the limits of a spec",
            "reprise accept spec.json nodes/ --junit acceptance.xml",
            {{"spec", &spec_, "The limits, as JSON", true},
             {"results", &results_, "Result files, or folders of them"},
             {"--dry-run", &dry_run_, "Only check the spec"},
             {"--nodes", &nodes_, "A file of the nodes that should have a result (a folder's nodes.txt)"},
             {"--junit", &junit_, "Also write JUnit XML here"},
             {"--write", &write_, "Write the spec, which must be a new file, from one reference result"},
             {"--tolerance", Bounded<double>{&tolerance_percent_, 0, 10000},
              "With --write: percent by which a node may be worse (10)"}}};
  }

  int execute(const Arguments& /*command_line*/) override {
    if (results_.empty() && !dry_run_) throw InputError("name the results after the spec (see --help)");
    if (write_ && dry_run_) throw InputError("--write goes with --tolerance alone");
    for (const std::string& result : results_) outputs.protect(result);
    if (write_) return write_spec();
    outputs.protect(spec_);
    outputs.protect(nodes_);
    if (tolerance_percent_ >= 0)
      throw InputError("--tolerance goes with --write; a spec holds its own limits");
    const std::vector<Machine> machines = load_nodes(results_, !nodes_.empty());
    Vocabulary vocabulary = registered_names();
    add_names(vocabulary, machines);
    Spec spec = read_spec(spec_, vocabulary);
    if (dry_run_) {
      fmt::print(outputs.console(), "The spec is valid. Limits: {}.\n", spec.limits.size());
      return exit_ok;
    }
    if (!junit_.empty())
      outputs.claim(junit_, "this command's XML", [](const Path& file) {
        return starts_like(file, R"(<testsuites name="reprise accept">)");
      });
    std::ranges::copy(expected_nodes(nodes_, results_), std::back_inserter(spec.nodes));
    const std::vector<NodeTests> nodes = test_nodes(spec, machines);
    for (const std::string& caveat : caveats_of(machines))
      fmt::print(outputs.console(), "{}\n", on_one_line(caveat));
    if (!junit_.empty()) write_text_file(junit_, render_junit(nodes));
    int misses = 0;
    int failed_nodes = 0;
    for (const auto& [node, tests] : nodes) {
      const int before = misses;
      for (const auto& [name, miss] : tests) {
        if (miss.empty()) continue;
        fmt::print(outputs.console(), "{}\n", on_one_line(fmt::format("{}: {}: {}", node, name, miss)));
        ++misses;
      }
      failed_nodes += misses > before ? 1 : 0;
    }
    if (misses == 0) {
      fmt::print(outputs.console(), "Accepted. Nodes: {}. Checks of each: {}.\n", nodes.size(),
                 nodes.at(0).tests.size());
      return exit_ok;
    }
    fmt::print(outputs.console(), "Not accepted. Misses: {}. Nodes with one: {} of {}.\n", misses,
               failed_nodes, nodes.size());
    return exit_failed_case;
  }

 private:
  [[nodiscard]] int write_spec() {
    if (!junit_.empty() || !nodes_.empty()) throw InputError("--write goes with --tolerance alone");
    // A spec is edited by hand, so even one that this command wrote is not its own any more.
    outputs.claim(spec_, "a new file", [](const Path& /*file*/) { return false; });
    const std::vector<Machine> machines = load_machines(results_);
    if (machines.size() != 1) throw InputError("--write takes one reference result");
    if (machines[0].is_unfinished())
      throw InputError(results_[0] +
                       ": its run did not finish, so the spec would lack cases; finish it with --resume");
    const double percent = tolerance_percent_ >= 0 ? tolerance_percent_ : 10;
    const Spec spec = spec_from(machines[0], percent / 100);
    write_text_file(spec_, render_json(spec));
    say(fmt::format("Limits for {} cases, with a tolerance of {:g}%, written to {}", spec.limits.size(),
                    percent, spec_));
    return exit_ok;
  }

  std::string spec_;
  Arguments results_;
  std::string nodes_;
  std::string junit_;
  bool write_ = false;
  bool dry_run_ = false;
  double tolerance_percent_ = -1;
};

}  // namespace

std::unique_ptr<Command> accept_command() { return std::make_unique<Accept>(); }

}  // namespace reprise::cli
