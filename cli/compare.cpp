#include <fmt/format.h>

#include <algorithm>

#include "cli/common.hpp"
#include "cli/results.hpp"
#include "cli/spec_file.hpp"
#include "harness/results/json.hpp"
#include "reports/common/one_line.hpp"
#include "reports/render/data_formats.hpp"
#include "reports/render/report.hpp"
#include "reports/render/samples_csv.hpp"
#include "reports/render/tender_pages.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

class Compare : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"results", &results_, "Two or more result files; the others are held against the first", true}};
    options.push_back(
        {"--fail-slower", &fail_slower_,
         "PERCENT: exit with 1 if a total or a stage is surely slower than in the first by that much"});
    options.push_back(
        {"--spec", &spec_, "A tender: size each result as an offer for its jobs, and say which to buy"});
    comparison_.add_to(options);
    options.push_back({"--json", &json_, "Give JSON"});
    output_.add_to(options, "Write here (Markdown on standard output)");
    return {"compare", "Compare machines, or runs, on equal work",
            "reprise compare results/h100.json results/h200.json --weight pulsar=2", options};
  }

  int execute(const Arguments& /*command_line*/) override {
    constexpr std::size_t most_machines = 100;
    if (json_ && output_.is_chosen())
      throw InputError("--json goes to standard output, without --format or --out");
    for (const std::string& result : results_) outputs.protect(result);
    comparison_.protect_inputs(outputs);
    outputs.protect(spec_);
    output_.prepare(outputs, "markdown");
    const ComparisonSettings settings = comparison_.settings();
    const std::optional<double> percent = allowed_slowdown();
    const auto folder = std::ranges::find_if(results_, [](const std::string& name) {
      std::error_code error;
      return std::filesystem::is_directory(name, error);
    });
    if (percent && folder == results_.begin())
      throw InputError(
          *folder +
          ": a folder does not say which result is the baseline; for --fail-slower, name that file first");
    std::vector<Machine> machines =
        spec_.empty() ? load_machines(results_) : load_nodes(results_, /*is_cluster=*/true);
    warn_of_contradictions(machines);
    const bool has_history = spec_.empty() && is_history(machines);
    if (folder == results_.begin() && has_history) sort_by_date(machines);
    if (machines.size() < 2 && spec_.empty()) throw InputError("compare needs two results or more");
    if (machines.size() > most_machines)
      throw InputError(fmt::format(
          "compare takes up to {} results; `reprise report` shows the spread of more", most_machines));
    const Comparison comparison =
        compare_machines(machines, make_catalogue(), spec_.empty() ? settings : ComparisonSettings{});
    const GateOutcome gate = apply_gate(machines, comparison, percent);
    const auto history = has_history ? std::optional(trace_history(machines)) : std::nullopt;
    const Spec spec = read_tender(machines, settings);
    const auto sizing =
        spec_.empty() ? std::nullopt : std::optional(size_offers(spec, machines, make_catalogue()));
    if (json_) {
      fmt::print(
          "{}", render_json(comparison, gate, history, sizing ? sizing_json(spec, *sizing) : Json::object()));
    } else if (output_.wants_samples()) {
      output_.deliver(samples_csv(machines));
    } else if (sizing) {
      Document document;
      document.heading(1, "Which offer to buy");
      add_recommendation(document, spec, *sizing);
      if (machines.size() > 1) {
        document.heading({.level = 2, .text = "The offers in detail", .folded = true});
        add_changes(document, comparison, 3);
      }
      output_.deliver(document);
    } else {
      output_.deliver(document_of(comparison, gate, history));
    }
    // The end of a build's log must say why it failed, wherever the report went.
    static_cast<void>(std::fflush(stdout));
    if (const std::string summary = summary_of(gate); !summary.empty()) say(summary);
    for (const std::string& failure : gate.failures) say("  " + on_one_line(failure));
    for (const std::string& caveat : gate.caveats) say("  Not judged: " + on_one_line(caveat));
    return gate.failures.empty() ? exit_ok : exit_failed_case;
  }

 private:
  // A price file takes the place of the spec's own prices, which may not be known when the spec goes out.
  [[nodiscard]] Spec read_tender(const std::vector<Machine>& machines,
                                 const ComparisonSettings& settings) const {
    if (spec_.empty()) return {};
    if (!settings.weights.empty() || fail_slower_)
      throw InputError("--weight and --fail-slower do not go with --spec, whose jobs decide");
    Spec spec = load_spec(spec_, machines);
    if (spec.jobs.empty()) throw InputError(spec_ + ": it has no jobs, by which offers could be sized");
    if (settings.prices) spec.prices = settings.prices;
    return spec;
  }

  [[nodiscard]] std::optional<double> allowed_slowdown() const {
    if (!fail_slower_) return std::nullopt;
    std::string_view text = *fail_slower_;
    if (text.ends_with('%')) text.remove_suffix(1);
    const double percent = parse_number(text).value_or(-1);
    if (percent < 0)
      throw InputError(fmt::format("--fail-slower is '{}', but must be a percentage of 0 or more, such as 5",
                                   *fail_slower_));
    return percent;
  }

  static Document document_of(const Comparison& comparison, const GateOutcome& gate,
                              const std::optional<History>& history) {
    Document document;
    document.heading(1, "The machines compared");
    add_gate(document, gate);
    if (history) {
      document.heading(2, "History");
      add_history(document, *history, 3);
    }
    add_comparison(document, comparison, 2);
    return document;
  }

  std::optional<std::string> fail_slower_;
  std::string spec_;
  Arguments results_;
  ComparisonOptions comparison_;
  DocumentOutput output_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> compare_command() { return std::make_unique<Compare>(); }

}  // namespace reprise::cli
