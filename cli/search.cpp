#include <fmt/format.h>

#include "cli/batch.hpp"
#include "cli/common.hpp"
#include "cli/listing.hpp"
#include "cli/solving.hpp"
#include "harness/device/file_work.hpp"
#include "harness/results/json.hpp"
#include "reprise/errors.hpp"
#include "variants/pulsar/engine/lists.hpp"
#include "variants/pulsar/engine/settings.hpp"
#include "variants/pulsar/tool/candidate_table.hpp"

namespace reprise::cli {
namespace {

using namespace pulsar;

Json row_of(const Finding& finding, const SearchPlan& plan) {
  Json row = Json::object();
  visit_columns(finding, plan, [&](const char* name, auto value) { row[name] = value; });
  return row;
}

std::string describe_plan(const SearchPlan& plan) {
  const std::string dms = plan.trials() == 1 ? fmt::format("DM {:.6g}", plan.dms[0])
                                             : fmt::format("{} DMs from {:.6g} to {:.6g}", plan.trials(),
                                                           plan.dms.front(), plan.dms.back());
  return fmt::format(
      "Searching {} samples ({:.6g} s) at {}, with the highest harmonic from {:.4g} to {:.6g} Hz.",
      plan.samples, plan.seconds, dms, plan.searched.first / plan.seconds,
      (plan.searched.end - 1) / plan.seconds);
}

constexpr const char* own_start =
    R"(frequency_hz,period_s,z,dm,harmonics,power,sigma,false_alarms\n|)"
    R"re(\{\s*"candidates": \[(\],\s*"file"|\s*\{\s*"frequency_hz": [^,]*,\s*"period_s"))re";

class Search : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"files", &files_,
         "PRESTO .dat or .fft with their .inf, SIGPROC .tim or .fil, or PSRFITS; for several, --out is a "
         "folder",
         true},
        {"--dm", &dm_,
         "For a filterbank: DM, LOW:HIGH or LOW:HIGH:STEP (0:1000, in steps set by the smearing)"},
        {"--ignore", &ignored_,
         "Interference, with its harmonics: a list of HZ or HZ:WIDTH, or a file; may be repeated"},
        {"--mask-channels", &masked_channels_,
         "Channels to leave out, from 0 in the file's order: a list such as 0:3,17, or a file; may be "
         "repeated"},
        {"--no-cleaning", &no_cleaning_,
         "Do not level the channels, or look for bad channels, gaps and bursts"},
        {"--plots", &plots_, "A folder for a picture of each candidate"}};
    parameter_options_.add_to(options);
    options.push_back(
        {"--unsifted", &unsifted_, "List the best of every Fourier bin and DM, echoes included"});
    listing_.add_to(options, "Give JSON");
    batch_.add_to(options);
    backend_.add_to(options, PulsarSearch::name);
    return {"search", "Search an observation for pulsars",
            "reprise search beam.fil --dm 0:200 --ignore 50 --out beam.csv", options};
  }

  int execute(const Arguments& /*command_line*/) override {
    if (parameter_options_.was_given("sigma") && parameter_options_.was_given("false_alarms"))
      throw InputError("give --sigma or --false-alarms, not both");
    // A pattern may match only one file. A new name that gives no format can then only be meant as a folder.
    const Path out = listing_.out();
    std::error_code unknown;
    const bool is_new_folder = listing_.is_table() && out.has_filename() && out != "-" &&
                               !out.has_extension() && !std::filesystem::exists(out, unknown);
    const bool is_batch = files_.size() > 1 || batch_.is_asked_for() || names_a_folder(out) || is_new_folder;
    complete_request();
    request_.backend = backend_.apply<PulsarSearch>();
    return is_batch ? search_many() : search_one();
  }

 private:
  [[nodiscard]] std::vector<Path> inputs_of(const Path& file) const {
    std::vector<Path> inputs{file, Path(file).replace_extension(".inf")};
    for (const Arguments& lists : {ignored_, masked_channels_})
      inputs.insert(inputs.end(), lists.begin(), lists.end());
    return inputs;
  }

  int search_many() {
    const Path folder = listing_.out();
    if (folder.empty() || (!names_a_folder(folder) &&
                           (folder == "-" || folder.extension() == ".csv" || folder.extension() == ".json")))
      throw InputError("each observation gets a list of its own, so give --out a folder");
    BatchPlan plan{.unit = "observation", .folder = folder};
    for (const Path file : files_)
      plan.jobs.push_back({inputs_of(file), {(folder / file.stem()) += listing_.ending()}});
    plan.work = [&](std::span<const JobFiles> jobs, const BatchPlace& place, Outputs& own_outputs) {
      return std::vector{search_in_batch(jobs.front(), place, own_outputs)};
    };
    plan.report = [&](const JobFiles& job, const JobOutcome& outcome) {
      if (listing_.is_json()) {
        print_json_line(job, outcome);
      } else if (!outcome.was_kept && outcome.failure.empty()) {
        const Json& best = outcome.record["best_sigma"];
        fmt::print("{}: {} candidate{}{}, in {}\n", job.inputs.front().string(),
                   outcome.record["candidates"].dump(), outcome.record["candidates"] == 1 ? "" : "s",
                   best.is_null() ? "" : fmt::format(", the best at {:.1f} sigma", best.get<double>()),
                   job.outputs.front().string());
      }
    };
    return batch_.run(plan, *this, backend_);
  }

  [[nodiscard]] JobOutcome search_in_batch(const JobFiles& job, const BatchPlace& place,
                                           Outputs& own_outputs) const {
    SearchRequest request = request_;
    request.file = job.inputs.front();
    request.backend = request_.backend.in_batch(place);
    Listing listing = listing_.into(job.outputs.front());
    listing.prepare(own_outputs, own_start);
    const SearchReport report = search_file(request, own_outputs, [](const SearchPlan& /*plan*/) {});
    file_work(Activity::Writing, [&] { listing.deliver(render(report, request.file, listing)); });
    const std::vector<Finding>& findings = report.output.findings;
    JobOutcome outcome{.record = {{"candidates", findings.size()},
                                  {"best_sigma", findings.empty() ? Json() : Json(findings.front().sigma)},
                                  {"masked_share", report.output.cleaning.masked_share},
                                  {"variant", report.variant},
                                  {"notes", report.plan.notes}}};
    for (const std::string& note : report.plan.notes) outcome.messages.push_back("note: " + about(job, note));
    return outcome;
  }

  int search_one() {
    request_.file = files_.front();
    for (const Path& input : inputs_of(request_.file)) outputs.protect(input);
    listing_.prepare(outputs, own_start);
    const SearchReport report = search_file(request_, outputs, [&](const SearchPlan& plan) {
      if (listing_.wants_commentary() && plan.trials() > 1) say(describe_plan(plan));
    });
    listing_.deliver(render(report, request_.file, listing_));
    const SearchPlan& plan = report.plan;
    if (listing_.wants_commentary()) {
      if (plan.trials() == 1) say(describe_plan(plan));
      say(fmt::format(
          "Cells over {:.3g} sigma: {}, where noise alone gives {:.3g}. Candidates among them: {}. ({})",
          plan.sigma, report.output.cells(), plan.false_alarms(plan.sigma), report.output.findings.size(),
          report.variant));
    }
    for (const std::string& note : plan.notes) say("note: " + note);
    return exit_ok;
  }

  void complete_request() {
    parameters_ = parameter_options_.parse();
    SearchSettings& settings = request_.settings = search_settings(parameters_);
    settings.sift = !unsifted_;
    request_.plots = plots_;
    settings.cleaning.is_automatic = !no_cleaning_;
    for (const std::string& list : masked_channels_)
      std::ranges::copy(parse_channels(list), std::back_inserter(settings.cleaning.masked_channels));
    if (!dm_.empty()) settings.dm = parse_dm_range(dm_);
    for (const std::string& list : ignored_)
      std::ranges::copy(parse_ignored(list), std::back_inserter(settings.ignored));
  }

  [[nodiscard]] std::string render(const SearchReport& report, const Path& file,
                                   const Listing& listing) const {
    if (!listing.is_json() && !listing.is_table()) return candidates_csv(report);
    const SearchPlan& plan = report.plan;
    Json rows = Json::array();
    for (const Finding& finding : report.output.findings) rows.push_back(row_of(finding, plan));
    if (listing.is_table()) {
      return listing.tabulate(row_of({.frequency_hz = 1}, plan), rows,
                              {{"z", 5}, {"dm", 6}, {"power", 6}, {"sigma", 4}, {"false_alarms", 2}});
    }
    for (std::size_t k = 0; k < report.plots.size(); ++k) rows[k]["plot"] = report.plots[k].string();
    return to_text({{"candidates", rows},
                    {"file", file.string()},
                    {"settings", parameters_},
                    {"ignore", ignored_},
                    {"sifted", !unsifted_},
                    {"masked_share", report.output.cleaning.masked_share},
                    {"masked_channels", report.output.cleaning.masked_channels},
                    {"samples", plan.samples},
                    {"duration_s", plan.seconds},
                    {"trial_dms", plan.trials()},
                    {"dm_range", {plan.dms.front(), plan.dms.back()}},
                    {"sigma_threshold", plan.sigma},
                    {"cells_over_threshold", report.output.cells()},
                    {"false_alarms_expected", plan.false_alarms(plan.sigma)},
                    {"variant", report.variant},
                    {"notes", plan.notes}});
  }

  SearchRequest request_;
  Parameters parameters_;
  Listing listing_;
  Batch batch_;
  BackendOptions backend_{/*takes_many_gpus=*/true};
  ParameterOptions parameter_options_{search_parameters()};
  Arguments files_;
  std::string dm_;
  Arguments ignored_;
  Arguments masked_channels_;
  std::string plots_;
  bool no_cleaning_ = false;
  bool unsifted_ = false;
};

}  // namespace

std::unique_ptr<Command> search_command() { return std::make_unique<Search>(); }

}  // namespace reprise::cli
