#include <fmt/format.h>

#include <algorithm>

#include "cli/bar.hpp"
#include "cli/common.hpp"
#include "cli/progress.hpp"
#include "cli/results.hpp"
#include "harness/machine/placement.hpp"
#include "harness/machine/topology.hpp"
#include "reports/render/overview.hpp"
#include "reports/render/report.hpp"
#include "reprise/errors.hpp"
#include "support/job_limits.hpp"

namespace reprise::cli {
namespace {

class Reproduce : public Command {
 public:
  Description describe() override {
    measuring_.options.answers_at_once = 0;
    measuring_.options.energy = false;
    std::vector<Option> options{
        {"experiment", &patterns_, "Fields, experiments, patterns, or your own paper's .json (all)"},
        {"--quick", &quick_, "Small sizes and few samples, to see that everything works; no verdicts"},
        {"--energy", &measuring_.options.energy, "Also measure each case's energy, which no paper gives"},
        {"--out", &folder_, "The folder for result.json, report.html and tables.md"}};
    programs_.add_to(options);
    measuring_.add_to(options);
    return {"reproduce", "Rerun a paper's tables and test its claims", "reprise reproduce subtraction",
            options};
  }

  int execute(const Arguments& command_line) override {
    Selection common;
    measuring_.apply(common);
    if (common.threads.size() > 1)
      throw InputError("--threads: a paper's tables are for one number; `run` takes a list");
    most_threads_ = common.threads.empty() ? default_threads() : common.threads.front();
    const std::vector<const VariantEntry*> programs = programs_.register_all(outputs);
    const std::vector<Paper> papers = select_papers(patterns_);
    std::vector<CaseKey> cases = plan(papers);
    for (const VariantEntry* program : programs) add_to_ladder(*program, cases);
    put_programs_last(cases);
    // A close verdict needs an estimate of the noise between processes, and that takes three of them.
    if (measuring_.launches == 0) {
      measuring_.options.processes = 3;
      measuring_.options.most_processes = 5;
      measuring_.options.worth_pooling = [&](const Result& so_far) {
        return quick_ ? std::vector<CaseKey>() : at_stake(papers, so_far);
      };
    }
    if (measuring_.options.answers_at_once == 0) {
      // A problem takes two processes. A paper's are small, so there is room for one in each 4 GiB of memory.
      const int cores = threads_within_limit(host_topology().cores);
      measuring_.options.answers_at_once = std::clamp(
          std::min(cores > 1 ? std::max(cores / 2, 2) : 1, static_cast<int>(memory_limit() / 0x1p32)), 1, 16);
    }
    measuring_.options.interleaves_problems = true;
    measuring_.options.previews = true;
    measuring_.options.replicates = replicates_in(papers);
    const Path folder = folder_;
    make_folder(folder);
    outputs.claim(folder / "tables.md", "this command's tables", [](const Path& file) {
      return starts_like(file, "^<!-- reprise tables -->|\n- Published on: ");
    });
    claim_report(outputs, folder / "report.html");
    measuring_.options.companions = {folder / "report.html", folder / "tables.md"};
    const Result result = measuring_.run(cases, outputs, folder / "result.json", command_line,
                                         progress_bar(cases, measuring_.options, expected_repeats()));
    erase_progress_bar();
    report(papers, result, folder);
    const int status = conclude(result, folder);
    fmt::print(outputs.console(), "The report is {}, and {} has its tables as text.\n",
               (folder / "report.html").string(), (folder / "tables.md").string());
    return status;
  }

 private:
  // The time of the later launches over that of the first ones, roughly as in a full run on an H200.
  [[nodiscard]] double expected_repeats() const {
    if (measuring_.options.worth_pooling) return quick_ ? 0 : 0.8;
    return 0.5 * (measuring_.launches - 1);
  }

  void report(const std::vector<Paper>& papers, const Result& result, const Path& folder) const {
    const std::vector machines{machine_of(folder / "result.json", result)};
    const Evidence evidence{.find_case = finder_in(result), .quick = quick_};
    std::vector<Reproduction> reproductions;
    Document tables;
    for (const Paper& paper : papers) {
      reproductions.push_back({.paper = paper, .outcomes = {evaluate_paper(paper, machines[0], evidence)}});
      add_reproduction(tables, reproductions.back(), reproductions.size() - 1, 1);
    }
    write_text_file(folder / "report.html",
                    render_html(report_on(machines, reproductions, make_catalogue())));
    write_text_file(folder / "tables.md", "<!-- reprise tables -->\n\n" + render_markdown(tables));
    fmt::print(outputs.console(), "{}", summary_text(reproductions));
  }

  // A program that no paper names solves the problem on which the most variants of its workload are run.
  void add_to_ladder(const VariantEntry& program, std::vector<CaseKey>& cases) const {
    std::map<CaseKey, int> problems;
    for (const CaseKey& key : cases) {
      if (key.workload != program.workload) continue;
      if (key.variant == program.info.name) return;
      ++problems[baseline_of(key)];
    }
    if (problems.empty())
      throw InputError(fmt::format("--program: {} is a variant of {}, which these experiments do not run",
                                   program.info.name, program.workload));
    const CaseKey& problem =
        std::ranges::max_element(problems, {}, [](const auto& one) { return one.second; })->first;
    if (const auto key = key_of(
            {.workload = program.workload, .variant = program.info.name, .parameters = problem.parameters}))
      cases.push_back(*key);
  }

  // The result is empty for a program that the user has not given, and for a point of a sweep that needs more
  // threads than this run has.
  [[nodiscard]] std::optional<CaseKey> key_of(const CaseRecipe& recipe) const {
    if (recipe.is_program && !registry().all_variants().contains({recipe.workload, recipe.variant}))
      return std::nullopt;
    // A paper must give exact names. This throws for a pattern, which plan_cases() would accept.
    static_cast<void>(registry().variant(recipe.workload, recipe.variant));
    if (recipe.exact_threads && recipe.threads > most_threads_) return std::nullopt;
    Selection selection{.workloads = {recipe.workload}, .variants = {recipe.variant}, .size = ""};
    measuring_.apply(selection);
    selection.threads = {recipe.threads > 0 ? std::min(recipe.threads, most_threads_) : most_threads_};
    for (const auto& [name, value] : recipe.parameters.values) selection.settings[name] = {to_string(value)};
    return plan_cases(selection).front();
  }

  [[nodiscard]] CaseFinder finder_in(const Result& result) const {
    return [this, &result](const CaseRecipe& recipe) {
      const std::optional<CaseKey> key = key_of(recipe);
      const auto found = std::ranges::find_if(result.cases, [&](const Case& one) { return one.key == key; });
      return found != result.cases.end() ? &*found : nullptr;
    };
  }

  [[nodiscard]] std::vector<CaseKey> at_stake(const std::vector<Paper>& papers, const Result& result) const {
    std::vector<CaseKey> keys;
    for (const Paper& paper : papers)
      std::ranges::copy(cases_at_stake(paper, {.find_case = finder_in(result)}), std::back_inserter(keys));
    return keys;
  }

  [[nodiscard]] std::vector<CaseKey> plan(const std::vector<Paper>& papers) const {
    std::vector<CaseKey> cases;
    for (const Paper& paper : papers) {
      for (const CaseRecipe& recipe : paper.recipes(quick_)) {
        try {
          const std::optional<CaseKey> key = key_of(recipe);
          if (key && std::ranges::count(cases, *key) == 0) cases.push_back(*key);
        } catch (const InputError& error) {
          throw InputError(fmt::format("{}: the case of {} {}: {}",
                                       paper.file.empty() ? paper.field : paper.file, recipe.workload,
                                       recipe.variant, error.what()));
        }
      }
    }
    // Cases of one problem run together, after its baseline, and so share its input and answer.
    std::ranges::stable_sort(cases, {}, [](const CaseKey& key) {
      return std::tuple(key.workload, baseline_of(key).parameters.values, key.variant != baseline_variant);
    });
    return cases;
  }

  [[nodiscard]] std::function<int(const CaseKey&)> replicates_in(const std::vector<Paper>& papers) const {
    std::vector<std::pair<std::optional<CaseKey>, int>> fixed;
    for (const Paper& paper : papers) {
      for (const CaseRecipe& recipe : paper.recipes(quick_)) {
        if (recipe.replicates > 0) fixed.emplace_back(key_of(recipe), recipe.replicates);
      }
    }
    return [fixed](const CaseKey& key) {
      int most = 0;
      for (const auto& [own, replicates] : fixed) most = std::max(most, own == key ? replicates : 0);
      return most;
    };
  }

  Arguments patterns_;
  bool quick_ = false;
  int most_threads_ = 1;
  std::string folder_ = "reproduction";
  ProgramOption programs_;
  Measuring measuring_;
};

}  // namespace

std::unique_ptr<Command> reproduce_command() { return std::make_unique<Reproduce>(); }

}  // namespace reprise::cli
