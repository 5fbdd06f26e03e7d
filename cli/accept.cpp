#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/common.hpp"
#include "cli/results.hpp"
#include "cli/spec_file.hpp"
#include "reports/accept/capacity.hpp"
#include "reports/accept/node_list.hpp"
#include "reports/common/one_line.hpp"
#include "reports/render/data_formats.hpp"
#include "reprise/errors.hpp"

namespace reprise::cli {
namespace {

// A node may have several results.
template <class Filter>
std::size_t count_hosts(const std::vector<NodeTests>& nodes, Filter counts) {
  std::set<std::string> hosts;
  for (const NodeTests& node : nodes) {
    if (counts(node)) hosts.insert(node.host);
  }
  return hosts.size();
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
             {"--offer", &offer_, "The vendor's result, whose hardware and rates each node must have"},
             {"--junit", &junit_, "Also write JUnit XML here"},
             {"--write", &write_, "Write the spec, which must be a new file, from one reference result"},
             {"--tolerance", Bounded<double>{&tolerance_percent_, 0, 10000},
              "With --write or --offer: percent by which a node may be worse (10, or the runs' noise)"}}};
  }

  int execute(const Arguments& /*command_line*/) override {
    if (results_.empty() && !dry_run_) throw InputError("name the results after the spec (see --help)");
    if (write_ && dry_run_) throw InputError("--write goes with --tolerance alone");
    for (const std::string& result : results_) outputs.protect(result);
    if (write_) return write_spec();
    outputs.protect(spec_);
    outputs.protect(nodes_);
    outputs.protect(offer_);
    if (tolerance_percent_ >= 0 && offer_.empty())
      throw InputError("--tolerance goes with --write or --offer; a spec holds its own limits");
    const std::vector<Machine> machines = load_nodes(results_, !nodes_.empty());
    Spec spec = load_spec(spec_, machines);
    if (dry_run_) {
      fmt::print(outputs.console(), "The spec is valid. Limits: {}. Jobs: {}.\n", spec.limits.size(),
                 spec.jobs.size());
      if (const std::string fault = outdated_limit(spec); !fault.empty()) say(fault);
      return exit_ok;
    }
    if (!junit_.empty())
      outputs.claim(junit_, "this command's XML", [](const Path& file) {
        return starts_like(file, R"(<testsuites name="reprise accept">)");
      });
    std::ranges::copy(expected_nodes(nodes_, results_), std::back_inserter(spec.nodes));
    const std::vector<Machine> offers = offer_.empty() ? std::vector<Machine>() : load_machines({offer_});
    if (offers.size() > 1) throw InputError("--offer takes one result");
    const Promise promise{offers.empty() ? nullptr : offers.data(),
                          tolerance_percent_ >= 0 ? std::optional(tolerance_percent_ / 100) : std::nullopt};
    std::vector<NodeTests> nodes = test_nodes(spec, machines, make_catalogue(), promise);
    const std::size_t node_count = count_hosts(nodes, [](const NodeTests& /*node*/) { return true; });
    const std::size_t failed_nodes = count_hosts(nodes, [](const NodeTests& node) {
      return std::ranges::any_of(node.tests, [](const AcceptanceTest& test) { return !test.miss.empty(); });
    });
    if (!spec.jobs.empty())
      add_capacity(spec, capacity_of(spec, machines, make_catalogue(), promise.offer), nodes);
    for (const std::string& caveat : caveats_of(machines))
      fmt::print(outputs.console(), "{}\n", on_one_line(caveat));
    if (!junit_.empty()) write_text_file(junit_, render_junit(nodes));
    int misses = 0;
    for (const NodeTests& node : nodes) {
      for (const auto& [name, miss] : node.tests) {
        if (miss.empty()) continue;
        fmt::print(outputs.console(), "{}\n", on_one_line(fmt::format("{}: {}: {}", node.node, name, miss)));
        ++misses;
      }
    }
    if (misses == 0) {
      const bool is_partial = !spec.jobs.empty() && spec.nodes.empty();
      fmt::print(outputs.console(), "{}. Nodes: {}. Checks of each: {}.\n",
                 is_partial ? "Each node passes, but without --nodes it is not checked that they are enough"
                            : "Accepted",
                 node_count, nodes.at(0).tests.size());
      return exit_ok;
    }
    fmt::print(outputs.console(), "Not accepted. Misses: {}. Nodes that miss: {} of {}.\n", misses,
               failed_nodes, node_count);
    return exit_failed_case;
  }

 private:
  // Without a list of the nodes, these may be only a part of the delivery, so too few of them are no miss.
  void add_capacity(const Spec& spec, const Capacity& capacity, std::vector<NodeTests>& nodes) {
    const auto print = [&](const std::string& line) {
      fmt::print(outputs.console(), "{}\n", on_one_line(line));
    };
    print(fmt::format("In all, {}.", capacity.summary()));
    for (const std::string& name : capacity.unlisted)
      print(name + " is not in the list of nodes, so it adds nothing to that.");
    for (const std::string& clause : capacity.copies) print(clause + ", so it adds nothing to that.");
    if (!spec.nodes.empty() && capacity.share.value < 1 && !capacity.falls_short())
      print("They are probably too few, but by less than the noise of their runs, so that is no miss.");
    for (const std::string& host : capacity.repeated)
      print(
          fmt::format("The results that are named {} count as one node. If they are from several, give each "
                      "its own --label, or none.",
                      host));
    if (offer_.empty()) print("No node is held to a rate of its own; --offer does that.");
    if (!spec.nodes.empty())
      nodes.push_back({.node = "the delivery",
                       .tests = {{"enough nodes", capacity.falls_short() ? capacity.summary() : ""},
                                 {"a run on each node", fmt::to_string(fmt::join(capacity.copies, "; "))}}});
  }

  [[nodiscard]] int write_spec() {
    if (!junit_.empty() || !nodes_.empty() || !offer_.empty())
      throw InputError("--write goes with --tolerance alone");
    // A spec is edited by hand, so even one that this command wrote is not its own any more.
    outputs.claim(spec_, "a new file", [](const Path& /*file*/) { return false; });
    const std::vector<Machine> machines = load_machines(results_);
    if (machines.size() != 1) throw InputError("--write takes one reference result");
    const double percent = tolerance_percent_ >= 0 ? tolerance_percent_ : 10;
    const Spec spec = spec_from(machines[0], percent / 100);
    write_text_file(spec_, render_json(spec));
    say(fmt::format("The hardware and the limits, with a tolerance of {:g}%, are written to {}", percent,
                    spec_));
    std::set<std::string> files;
    for (const Limit& limit : spec.limits) {
      for (const auto& [name, input] : limit.inputs) files.insert(split_file_part(input.file).file);
    }
    if (!files.empty())
      say(on_one_line(
          fmt::format("For run --spec, put these files in its folder: {}", fmt::join(files, ", "))));
    return exit_ok;
  }

  std::string spec_;
  Arguments results_;
  std::string nodes_;
  std::string offer_;
  std::string junit_;
  bool write_ = false;
  bool dry_run_ = false;
  double tolerance_percent_ = -1;
};

}  // namespace

std::unique_ptr<Command> accept_command() { return std::make_unique<Accept>(); }

}  // namespace reprise::cli
