#include "harness/run/program/posed_problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <ranges>
#include <set>

#include "harness/checks.hpp"
#include "harness/digest.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/plan.hpp"
#include "harness/run/verified_runs.hpp"

namespace reprise {

namespace fs = std::filesystem;

PosedProblem::PosedProblem(const Manifest& manifest, const CaseKey& key, bool is_altered,
                           std::optional<std::uint64_t> shape_seed)
    : manifest_(manifest),
      key_(key),
      is_altered_(is_altered),
      interface_(registry().workload(key.workload).programs) {
  {
    const ScratchFolder generated;  // It may hold the generator's truth.
    const CaseKey baseline = baseline_of(key);
    InputRequest request = input_request(baseline, generated.path());
    request.shape_seed = shape_seed;
    fixture_ = registry().workload(key.workload).load(request);
    files_ = fixture_->files();
    input_digest_ = fixture_->input_digest();
    choose_outputs();
    std::optional<double> perturbation;
    if (is_altered) {
      fixture_->alter_input();
      std::random_device entropy;
      perturbation = std::uniform_real_distribution<double>()(entropy);
    }
    const std::string failure = first_failure(fixture_->solve_reference(
        registry().variant(key.workload, baseline_variant), baseline.parameters, perturbation));
    if (!failure.empty())
      throw Unavailable(
          fmt::format("nothing to verify it against, as {} is wrong: {}", baseline_variant, failure));
    if (is_altered) input_digest_ = fixture_->input_digest();
  }
  if (scrutiny_ == Scrutiny::Truth) require_that_the_baseline_passes();
  for (const FileSpec& input : interface_.inputs)
    job_.inputs[input.name] = fs::absolute(files_->write_input(input.name, folder_.path()));
  own_files_ = {fs::recursive_directory_iterator(folder_.path()), {}};
  own_files_digest_ = digest_of_inputs();
  job_.parameters = files_->resolved(key.parameters);
  for (const std::string& name : interface_.truth.withheld) job_.parameters.values.erase(name);
  job_.parameters.values["threads"] = static_cast<double>(key.threads);
}

void PosedProblem::choose_outputs() {
  const std::vector<std::string> wanted = files_->wanted_outputs();
  for (const FileSpec& output : interface_.outputs) {
    if (std::ranges::count(manifest_.outputs, output.name) == 0) continue;
    if (std::ranges::count(wanted, output.name) > 0) {
      job_.outputs[output.name] = fs::absolute(folder_.path() / (output.name + output.ending));
    } else if (!manifest_.is_resident) {
      throw Unavailable(
          fmt::format("this problem has no output '{}', but {}", output.name, fmt::join(wanted, ", ")));
    }
  }
  if (job_.outputs.empty())
    throw Unavailable(fmt::format("it gives none of this problem's outputs: {}", fmt::join(wanted, ", ")));
  const bool has_truth = key_.inputs.empty() && job_.outputs.contains(interface_.truth.output);
  if (manifest_.has_other_algorithm && !has_truth)
    throw Unavailable(
        "another algorithm is checked against the generator's truth, which your own files lack");
  if (manifest_.has_other_algorithm || job_.outputs.size() < wanted.size())
    scrutiny_ = has_truth ? Scrutiny::Truth : Scrutiny::Partial;
}

// A pulsar may be too faint for any program, say.
void PosedProblem::require_that_the_baseline_passes() const {
  const ScratchFolder folder;
  const Path answer = files_->write_reference(interface_.truth.output, folder.path());
  if (const std::string failure = first_failure(files_->check_truth(input_request(key_, {}), answer));
      !failure.empty())
    throw Unavailable(fmt::format("the truth cannot judge this problem, as even {} misses it: {}",
                                  baseline_variant, failure));
}

std::unique_ptr<PosedProblem> PosedProblem::another(std::vector<std::string>& known) const {
  const auto pose = [&](const CaseKey& key, bool is_altered) -> std::unique_ptr<PosedProblem> {
    try {
      return std::make_unique<PosedProblem>(manifest_, key, is_altered, key_.seed);
    } catch (const FileFailure&) {
      throw;
    } catch (const InputError&) {
      return nullptr;
    } catch (const Unavailable&) {
      return nullptr;
    }
  };
  const auto is_new = [&](const PosedProblem& problem) {
    if (std::ranges::count(known, problem.input_digest()) > 0) return false;
    known.push_back(problem.input_digest());
    return true;
  };
  constexpr int most_seeds = 8;  // The baseline may refuse the input of a seed, or miss its truth.
  for (int tries = 0; key_.inputs.empty() && tries < most_seeds; ++tries) {
    CaseKey key = key_;
    key.seed = std::random_device{}();
    if (interface_.truth.vary != nullptr) interface_.truth.vary(key.parameters, key.seed);
    std::unique_ptr<PosedProblem> problem = pose(key, /*is_altered=*/false);
    if (!problem) continue;
    if (is_new(*problem)) return problem;
    break;  // No seed changes this input, as with a ball.
  }
  if (scrutiny_ == Scrutiny::Truth) return nullptr;  // An altered input has no known truth.
  std::unique_ptr<PosedProblem> altered = pose(key_, /*is_altered=*/true);
  return altered && is_new(*altered) ? std::move(altered) : nullptr;
}

std::string PosedProblem::looser_check() const {
  if (scrutiny_ == Scrutiny::Full) return "";
  if (scrutiny_ == Scrutiny::Truth)
    return fmt::format(
        "it {}, so it was checked only for this: {}",
        manifest_.has_other_algorithm ? "uses another algorithm" : "gives only a part of the output",
        interface_.truth.description);
  const auto given = std::views::keys(job_.outputs);
  std::vector<std::string> lacking = files_->wanted_outputs();
  std::erase_if(lacking, [&](const std::string& name) { return job_.outputs.contains(name); });
  return fmt::format("it gives only {}, and so is spared the work for {}", fmt::join(given, ", "),
                     fmt::join(lacking, ", "));
}

std::string PosedProblem::origin() const {
  return is_altered_ ? "altered from the first" : fmt::format("of seed {}", key_.seed);
}

void PosedProblem::clear() const {
  const std::set<Path> own(own_files_.begin(), own_files_.end());
  const std::vector<Path> present(fs::recursive_directory_iterator(folder_.path()), {});
  for (const Path& file : present) {
    if (!own.contains(file)) fs::remove_all(file);
  }
}

std::string PosedProblem::digest_of_inputs() const {
  Digest digest;
  for (const Path& file : own_files_) {
    if (fs::is_regular_file(file)) digest.add_file(file);
  }
  return digest.hex();
}

bool PosedProblem::inputs_have_changed() const { return digest_of_inputs() != own_files_digest_; }

std::string PosedProblem::outputs_digest() const {
  Digest digest;
  for (const auto& [name, file] : job_.outputs) {
    if (std::error_code unreachable; fs::is_regular_file(file, unreachable)) digest.add(name).add_file(file);
  }
  return digest.hex();
}

Checks PosedProblem::check() const {
  for (const auto& [name, file] : job_.outputs) {
    // A link could stand for an answer that was written before the clock started.
    if (std::error_code unreachable; !fs::is_regular_file(fs::symlink_status(file, unreachable)))
      throw WrongAnswer(fmt::format("its output '{}' is missing: it wrote no plain file {}", name,
                                    file.filename().string()));
  }
  try {
    return scrutiny_ == Scrutiny::Truth
               ? files_->check_truth(input_request(key_, {}), job_.outputs.at(interface_.truth.output))
               : files_->check(job_.outputs);
  } catch (const InputError& error) {
    throw WrongAnswer(std::string("its output ") + error.what());
  }
}

}  // namespace reprise
