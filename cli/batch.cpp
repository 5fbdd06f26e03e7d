#include "cli/batch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

#include "cli/bar.hpp"
#include "cli/batch_progress.hpp"
#include "harness/batch/workers.hpp"
#include "harness/run/build_info.hpp"
#include "support/host_device.hpp"

namespace reprise::cli {
namespace {

// Shard N is also shard 0, so that a job array may count from either 0 or 1.
struct Shard {
  explicit Shard(const std::string& text) {
    if (text.empty()) return;
    std::smatch parts;
    if (std::regex_match(text, parts, std::regex("([0-9]{1,6})/([0-9]{1,6})"))) {
      number = std::stoul(parts[1]);
      count = std::stoul(parts[2]);
    }
    if (parts.empty() || count == 0 || number > count)
      throw InputError("--shard is '" + text + "', but must be K/N with K at most N, such as 2/8");
  }

  [[nodiscard]] bool has(std::size_t index) const { return (index + 1) % count == number % count; }

  std::size_t number = 1;
  std::size_t count = 1;
};

class BatchRun {
 public:
  BatchRun(const BatchPlan& plan, const Shard& shard, bool resumes, Command& command, std::vector<int> gpus)
      : plan_(plan), shard_(shard), outputs_(command.outputs), gpus_(std::move(gpus)) {
    for (std::size_t k = 0; k < plan.jobs.size(); ++k) {
      admit(plan.jobs[k]);
      if (shard.has(k)) own_.push_back(&plan.jobs[k]);
    }
    if (plan.folder.empty()) return;
    make_folder(plan.folder);
    journal_.emplace(plan.folder, shard.count > 1 ? fmt::format(".{}", shard.number) : "",
                     fmt::format("{} {}", revision().version, options_that_shape_outputs(command)));
    if (resumes) journal_->load();
  }

  int run(int asked_workers) {
    const int threads = omp_get_max_threads();
    const int usual = default_workers(threads, static_cast<int>(gpus_.size()));
    Crew crew = crew_within(memory_limit(), asked_workers > 0 ? asked_workers : usual, threads);
    cpus_ = std::min<double>(threads, cpu_limit());
    if (!plan_.arrivals) {
      // Each worker gets several groups, so that they all end at about the same time.
      group_ = std::clamp<std::size_t>(own_.size() / 4 / crew.workers, 1, plan_.most_in_group);
      crew.jobs = pieces(own_.size(), group_);
      crew.workers = static_cast<int>(std::clamp<std::size_t>(*crew.jobs, 1, crew.workers));
    }
    const auto failures = std::span(plan_.failures).first(shard_.has(0) ? plan_.failures.size() : 0);
    if (!plan_.arrivals) progress_.total = own_.size() + failures.size();
    for (const std::string& failure : failures) report_unplanned(failure);
    const ActivityTimes times =
        run_jobs(crew, [&] { return plan_.arrivals ? next_arrival() : next_group(); });
    if (plan_.jobs.size() != 1 || (journal_ && progress_.failed == 0))
      progress_.conclude(times, crew.workers);
    return progress_.failed == 0 ? exit_ok : exit_bad_input;
  }

 private:
  // A job that arrives again is a new try, as when its frame was still being copied the first time.
  void admit(const JobFiles& job) {
    for (const Path& input : job.inputs) outputs_.protect(input);
    for (const Path& output : job.outputs) {
      const auto [earlier, is_new] = sources_.emplace(output.lexically_normal(), job.inputs);
      if (!is_new && !(plan_.arrivals && earlier->second == job.inputs))
        throw InputError(fmt::format("{} and {} would both be written to {}",
                                     earlier->second.front().string(), job.inputs.front().string(),
                                     output.string()));
    }
  }

  BatchJob next_group() {
    std::vector<JobFiles> group;
    while (group.size() < group_ && next_ < own_.size()) group.push_back(*own_[next_++]);
    return group.empty() ? BatchJob() : job_for(std::move(group));
  }

  BatchJob next_arrival() {
    for (;;) {
      const bool is_own = shard_.has(next_++);
      try {
        std::optional<JobFiles> job = plan_.arrivals();
        if (!job) return {};
        admit(*job);
        if (is_own) return job_for({std::move(*job)});
      } catch (const InputError& error) {
        if (!is_own) continue;
        return [this, failure = std::string(error.what())](int /*worker*/) -> JobReport {
          return [this, failure] { report_unplanned(failure); };
        };
      }
    }
  }

  BatchJob job_for(std::vector<JobFiles> group) {
    return [this, jobs = std::move(group)](int worker) -> JobReport {
      return [this, jobs, outcomes = do_or_keep(jobs, worker)] {
        for (std::size_t k = 0; k < jobs.size(); ++k) report(jobs[k], outcomes[k]);
      };
    };
  }

  [[nodiscard]] std::vector<JobOutcome> do_or_keep(const std::vector<JobFiles>& jobs, int worker) const {
    std::vector<JobOutcome> outcomes(jobs.size(), {.was_kept = true});
    std::vector<JobFiles> wanted;
    std::vector<std::pair<std::size_t, std::string>> places_and_inputs;
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      std::string inputs = Journal::state_of_inputs(jobs[k]);
      if (journal_ && journal_->has_done(jobs[k], inputs)) continue;
      wanted.push_back(jobs[k]);
      places_and_inputs.emplace_back(k, std::move(inputs));
    }
    if (wanted.empty()) return outcomes;
    std::vector<JobOutcome> fresh = attempt(wanted, worker);
    for (auto outcome = fresh.begin(); const auto& [k, inputs] : places_and_inputs) {
      outcomes[k] = std::move(*outcome++);
      if (!outcomes[k].failure.empty()) {
        outcomes[k].failure = about({.inputs = {jobs[k].inputs.front()}}, outcomes[k].failure);
      } else if (journal_) {
        journal_->record(jobs[k], inputs);
      }
    }
    return outcomes;
  }

  [[nodiscard]] std::vector<JobOutcome> attempt(const std::vector<JobFiles>& jobs, int worker) const {
    const double all = plan_.arrivals ? HUGE_VAL : static_cast<double>(own_.size());
    const BatchPlace place{.gpu = gpus_[worker % gpus_.size()],
                           .repeats = all / static_cast<double>(jobs.size()),
                           .cpus = cpus_};
    try {
      Outputs outputs = outputs_.for_one_job();
      return plan_.work(jobs, place, outputs);
    } catch (const std::bad_alloc&) {
      return std::vector<JobOutcome>(jobs.size(), {.failure = "too little memory for this " + plan_.unit});
    } catch (const std::exception& error) {
      return std::vector<JobOutcome>(jobs.size(), {.failure = error.what()});
    }
  }

  void report_unplanned(const std::string& failure) { report({}, {.failure = failure}); }

  void report(const JobFiles& job, const JobOutcome& outcome) {
    erase_progress_bar();
    plan_.report(job, outcome);
    static_cast<void>(
        std::fflush(stdout));  // A pipeline may be waiting for this line; main() reports a failure.
    for (const std::string& message : outcome.messages) {
      // A note about the template, or about the GPU, would otherwise come with every job.
      if (said_.insert(message).second) say_over_bar(message);
    }
    if (!outcome.failure.empty()) say_over_bar("reprise: " + outcome.failure);
    ++(outcome.was_kept ? progress_.kept : (outcome.failure.empty() ? progress_.done : progress_.failed));
    progress_.show();
  }

  const BatchPlan& plan_;
  Shard shard_;
  Outputs& outputs_;
  std::vector<int> gpus_;
  std::vector<const JobFiles*> own_;
  std::map<std::string, std::vector<Path>> sources_;  // The inputs of each output.
  std::optional<Journal> journal_;
  BatchProgress progress_{plan_.unit};
  std::set<std::string> said_;
  std::size_t group_ = 1;
  std::size_t next_ = 0;
  double cpus_ = 1;
};

}  // namespace

void Batch::add_to(std::vector<Option>& options) {
  options.insert(
      options.end(),
      {{"--resume", &resumes_, "Keep the outputs that were made from these files with these options"},
       {"--shard", &shard_, "K/N: do every Nth job from the Kth, as one task of a job array"},
       {"--jobs", Bounded<int>{&workers_, 1, 1024}, "The most jobs in flight (one for each thread)"}});
}

int Batch::run(const BatchPlan& plan, Command& command, const BackendOptions& backend) const {
  return BatchRun(plan, Shard(shard_), resumes_, command, backend.gpus()).run(workers_);
}

std::map<std::string, Arguments> options_that_shape_outputs(const Command& command) {
  auto given = command.given_options;
  for (const char* name :
       {"--resume", "--shard", "--jobs", "--device", "--threads", "--overwrite", "--json", "--csv", "--out",
        "--noise-out", "--mask-out", "--convolved-out", "--pairs", "--template"})
    given.erase(name);
  return given;
}

void print_json_line(const JobFiles& job, const JobOutcome& outcome) {
  const auto first_of = [](const std::vector<Path>& files) {
    return files.empty() ? Json() : Json(files.front().string());
  };
  Json line{{"file", first_of(job.inputs)},
            {"out", first_of(job.outputs)},
            {"status", outcome.was_kept ? "kept" : "done"}};
  line.update(outcome.failure.empty() ? outcome.record
                                      : Json{{"status", "failed"}, {"reason", outcome.failure}});
  fmt::print("{}\n", line.dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string about(const JobFiles& job, const std::string& message) {
  const auto names = [&](const Path& input) { return message.starts_with(input.string() + ": "); };
  return std::ranges::any_of(job.inputs, names) ? message : job.inputs.front().string() + ": " + message;
}

bool names_a_folder(const std::string& out) {
  std::error_code unknown;
  return out.ends_with('/') || std::filesystem::is_directory(out, unknown);
}

}  // namespace reprise::cli
