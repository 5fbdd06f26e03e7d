#include <fmt/format.h>

#include "cli/results.hpp"
#include "reports/render/data_formats.hpp"
#include "reports/render/report.hpp"
#include "reprise/errors.hpp"

namespace reprise::cli {
namespace {

class Compare : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"results", &results_, "Two or more result files; the others are held against the first", true}};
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
    output_.prepare(outputs, "markdown");
    const ComparisonSettings settings = comparison_.settings();
    const std::vector<Machine> machines = load_machines(results_);
    if (machines.size() < 2) throw InputError("compare needs two results or more");
    if (machines.size() > most_machines)
      throw InputError(fmt::format(
          "compare takes up to {} results; `reprise report` shows the spread of more", most_machines));
    const Comparison comparison = compare_machines(machines, make_catalogue(), settings);
    if (json_) {
      fmt::print("{}", render_json(comparison));
      return exit_ok;
    }
    Document document;
    document.heading(1, "The machines compared");
    add_comparison(document, comparison, 2);
    output_.deliver(document);
    return exit_ok;
  }

 private:
  Arguments results_;
  ComparisonOptions comparison_;
  DocumentOutput output_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> compare_command() { return std::make_unique<Compare>(); }

}  // namespace reprise::cli
