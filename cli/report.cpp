#include "reports/render/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/common.hpp"
#include "cli/results.hpp"
#include "reports/accept/node_list.hpp"
#include "reports/render/claims_json.hpp"
#include "reports/render/samples_csv.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

class Report : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{{"results", &results_, "Result files, or folders of them", true}};
    output_.add_to(options, "Write here (standard output)");
    options.push_back(
        {"--paper", &papers_, "Your own paper's .json, to report on beside those built in; may be repeated"});
    options.push_back({"--json", &json_, "Give the papers' claims and their verdicts as JSON"});
    comparison_.add_to(options);
    options.insert(
        options.end(),
        {{"--history", &as_history_, "Take the results as runs of one machine, even if their names differ"},
         {"--cluster", &as_cluster_, "Show the spread of nodes, as for over six machines or a list of nodes"},
         {"--nodes", &nodes_, "A file of the nodes that should have a result (a folder's nodes.txt)"},
         {"--tolerance", Bounded<double>{&tolerance_percent_, 0, 10000},
          "Percent over the median node's time at which a node is slow (10)"}});
    return {"report", "Make a page, or tables, from result files",
            "reprise report results/papers/h200.json --out report.html", options};
  }

  int execute(const Arguments& /*command_line*/) override {
    if (json_ && (output_.is_chosen() || as_cluster_ || !nodes_.empty()))
      throw InputError("--json goes to standard output, without --format, --out, --cluster or --nodes");
    for (const Arguments& inputs : {results_, papers_, {nodes_}}) {
      for (const std::string& input : inputs) outputs.protect(input);
    }
    comparison_.protect_inputs(outputs);
    // HTML is of no use on a terminal.
    output_.prepare(outputs, isatty(STDOUT_FILENO) != 0 && !output_.is_chosen() ? "markdown" : "html");
    const ComparisonSettings settings = comparison_.settings();
    std::vector<Paper> papers = select_papers({});
    for (const std::string& file : papers_) {
      papers.push_back(parse_paper(read_text_file(file), file));
      papers.back().file = file;
    }
    if (output_.wants_samples()) {
      const std::vector<Machine> all = load_machines(results_);
      warn_of_contradictions(all);
      output_.deliver(samples_csv(all));
      return exit_ok;
    }
    if (as_history_ && (as_cluster_ || !nodes_.empty()))
      throw InputError("give either --history, or --cluster or --nodes");
    const std::vector<std::string> expected = expected_nodes(nodes_, results_);
    const bool has_nodes = !as_history_ && (as_cluster_ || !expected.empty());
    std::vector<Machine> machines = load_nodes(results_, has_nodes);
    warn_of_contradictions(machines);
    const bool has_history = as_history_ || (!has_nodes && is_history(machines));
    if (!has_history) join_parts(machines);
    const bool is_cluster = has_nodes || (!has_history && machines.size() > most_side_by_side);
    // Only the report on a cluster has a place for a node whose file cannot be read.
    const auto left_out = !is_cluster || json_ ? leave_out_unreadable(machines) : std::vector<std::string>();
    if (as_history_ && machines.size() < 2) throw InputError("--history needs two results or more");
    const bool is_long_history = has_history && machines.size() > most_side_by_side;
    if (is_long_history) machines = with_their_stages(std::move(machines));
    if (has_history) sort_by_date(machines);
    const auto history = has_history ? std::optional(trace_history(machines)) : std::nullopt;
    const Catalogue catalogue = make_catalogue();
    const auto reproduced = [&] {
      std::vector<Reproduction> found = find_reproductions(machines, papers, catalogue);
      for (const std::string& file : papers_) {
        if (std::ranges::none_of(found, [&](const Reproduction& one) { return one.paper.file == file; }))
          say(file + ": these results have too few of its cases; `reprise reproduce` runs them.");
      }
      return found;
    };
    if (json_) {
      fmt::print("{}", claims_json(reproduced(), history));
      return exit_ok;
    }
    if ((is_cluster || is_long_history || machines.size() < 2) &&
        (settings.prices || !settings.weights.empty()))
      throw InputError(
          "--weight and --prices are for two to six machines side by side; see `reprise compare`");
    if (!is_cluster && tolerance_percent_ >= 0)
      throw InputError("--tolerance is for the nodes of a cluster; add --cluster");
    if (is_cluster) {
      const double tolerance = (tolerance_percent_ >= 0 ? tolerance_percent_ : 10) / 100;
      output_.deliver(report_on_cluster(machines, examine_cluster(machines, expected, tolerance)));
    } else {
      Document document = history && is_long_history
                              ? report_on_history(*history)
                              : report_on(machines, reproduced(), catalogue, settings, history);
      if (!left_out.empty()) document.heading(2, "Files that are left out");
      document.list("", left_out);
      output_.deliver(document);
    }
    return exit_ok;
  }

 private:
  // load_nodes() may have dropped the samples of the stages.
  static std::vector<Machine> with_their_stages(std::vector<Machine> machines) {
    std::vector<std::string> files(machines.size());
    std::ranges::transform(machines, files.begin(),
                           [](const Machine& one) { return one.sources[0].file.string(); });
    machines.clear();
    return load_machines(files);
  }

  // Returns a line for each.
  static std::vector<std::string> leave_out_unreadable(std::vector<Machine>& machines) {
    std::vector<std::string> lines;
    const auto is_unreadable = [](const Machine& machine) { return !machine.unreadable.empty(); };
    for (const Machine& machine : machines) {
      if (!is_unreadable(machine)) continue;
      const Path& file = machine.sources[0].file;
      const std::string message = file.string() + ": " + machine.unreadable;
      if (std::ranges::all_of(machines, is_unreadable)) throw InputError(message);
      say("This is left out: " + message);
      lines.push_back(file.filename().string() + ": " + machine.unreadable);
    }
    std::erase_if(machines, is_unreadable);
    return lines;
  }

  Arguments results_;
  Arguments papers_;
  DocumentOutput output_;
  ComparisonOptions comparison_;
  std::string nodes_;
  bool json_ = false;
  bool as_history_ = false;
  bool as_cluster_ = false;
  double tolerance_percent_ = -1;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<Report>(); }

}  // namespace reprise::cli
