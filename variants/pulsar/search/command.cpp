#include "variants/pulsar/search/command.hpp"

#include "datasets/formats/observation_file.hpp"
#include "harness/observed_backend.hpp"
#include "variants/pulsar/engine/settings.hpp"
#include "variants/pulsar/search/cleaning_checks.hpp"
#include "variants/pulsar/search/workload.hpp"
#include "variants/pulsar/tool/candidate_table.hpp"

namespace reprise::pulsar {
namespace {

// The command cleans its input in place, and by the time of the check the plan no longer asks for that.
Checks check_with_cleaning(const PulsarSearch::Input& input, const PulsarSearch::Output& reference,
                           const PulsarSearch::Output& output) {
  Checks checks = compare_cleanings(reference.cleaning, output.cleaning);
  std::ranges::copy(PulsarSearchWorkload::check(input, reference, output), std::back_inserter(checks));
  return checks;
}

// Samples that are streamed from a file are in no digest, but each pulsar that was taken out of them is
// listed as a line to ignore.
void digest_with_lines(const PulsarSearch::Input& input, Digest& digest) {
  PulsarSearchWorkload::digest(input, digest);
  for (const auto& [frequency_hz, width_hz, harmonics, widens] : input.plan.settings.ignored)
    digest.add(frequency_hz).add(width_hz).add(harmonics);
}

Path observation_file(const InputRequest& request) {
  if (!request.files.empty()) return request.files.at("observation");
  const Path file =
      request.folder / (request.parameters.integer("channels") > 1 ? "pulsar.fil" : "pulsar.tim");
  return std::filesystem::exists(file) ? file : PulsarSearchWorkload::generate(request).front();
}

class SearchCommand final : public BatchCommand {
 public:
  explicit SearchCommand(const InputRequest& request)
      : file_(observation_file(request)),
        settings_(workload_settings(request.parameters, read_observation(file_))) {}

  [[nodiscard]] std::vector<std::vector<Path>> parts() const override {
    std::vector<Path> files{file_};
    if (const Path description = Path(file_).replace_extension(".inf"); std::filesystem::exists(description))
      files.push_back(description);
    return {files};
  }

  void run(const CommandJob& job) override {
    const SearchRequest request{.file = job.inputs.front(),
                                .settings = settings_,
                                .backend = observed_backend<PulsarSearch>(
                                    job, {.digest = digest_with_lines, .check = check_with_cleaning})};
    const Path out = (job.out_folder / request.file.stem()) += ".csv";
    Outputs outputs;
    outputs.claim(out, "a list of candidates", [](const Path& /*existing*/) { return false; });
    const SearchReport report = search_file(request, outputs, [](const SearchPlan& /*plan*/) {});
    timed_as(Activity::Writing, [&] { write_text_file(out, candidates_csv(report)); });
  }

 private:
  Path file_;
  SearchSettings settings_;
};

}  // namespace

SearchSettings workload_settings(const Parameters& parameters, const Observation& observation) {
  SearchSettings settings = search_settings(parameters);
  settings.cleaning.is_automatic = parameters.text("cleaning") == "yes";
  if (observation.kind == Observation::Kind::Filterbank)
    settings.dm = {parameters.real("dm_low"),
                   parameters.number("dm_high").value_or(default_dm_range(observation).high)};
  return settings;
}

std::unique_ptr<BatchCommand> open_search_command(const InputRequest& request) {
  return std::make_unique<SearchCommand>(request);
}

}  // namespace reprise::pulsar
