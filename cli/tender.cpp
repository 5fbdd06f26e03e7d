#include "cli/results.hpp"
#include "cli/spec_file.hpp"
#include "reports/render/tender_pages.hpp"
#include "reprise/errors.hpp"

namespace reprise::cli {
namespace {

class Tender : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{{"spec", &spec_, "The jobs, the hardware and the limits, as JSON", true}};
    output_.add_to(options, "Write here (Markdown on standard output)");
    return {"tender", "Print a tender's annex: what vendors run, the rules, and how offers are judged",
            "reprise tender examples/observatory.json --out annex.html", options};
  }

  int execute(const Arguments& /*command_line*/) override {
    outputs.protect(spec_);
    output_.prepare(outputs, "markdown");
    if (output_.wants_samples()) throw InputError("--format samples is for results");
    const Spec spec = load_spec(spec_, {});
    if (spec.jobs.empty()) throw InputError(spec_ + ": it has no jobs, by which offers could be judged");
    if (const std::string fault = outdated_limit(spec); !fault.empty())
      throw InputError(spec_ + ": " + fault);
    try_spec(spec, spec_);
    output_.deliver(tender_annex(spec, Path(spec_).filename()));
    return exit_ok;
  }

 private:
  std::string spec_;
  DocumentOutput output_;
};

}  // namespace

std::unique_ptr<Command> tender_command() { return std::make_unique<Tender>(); }

}  // namespace reprise::cli
