#include "harness/run/result_store.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/digest.hpp"
#include "harness/run/program/manifest.hpp"
#include "reprise/errors.hpp"
#include "support/privacy.hpp"
#include "support/staged_file.hpp"

namespace reprise {
namespace {

bool has_content(const Path& file) {
  return std::filesystem::exists(file) && !std::filesystem::is_empty(file);
}

bool is_sustained_as_long(const Case& repeat, const Case& earlier) {
  if (!earlier.sustained) return true;
  return repeat.sustained && repeat.sustained->method == earlier.sustained->method &&
         repeat.sustained->seconds.value_or(0) + 1e-6 >= earlier.sustained->seconds.value_or(0);
}

std::string digest_of(const CaseKey& key) {
  Digest digest;
  digest.add(fmt::format("{} {} {} {} {} {}", key.workload, key.variant, to_string(key.parameters), key.seed,
                         key.threads, key.device));
  for (const auto& [name, input] : key.inputs) digest.add(name).add(input.digest);
  return digest.hex();
}

bool has_other_cases(const Result& result, const std::vector<CaseKey>& cases) {
  const std::set<CaseKey> asked(cases.begin(), cases.end());
  return std::ranges::any_of(result.cases, [&](const Case& one) { return !asked.contains(one.key); });
}

// Returns how the earlier result was made, if that keeps this run from adding to it.
std::string why_not_resumable(const Result& earlier, const Result& now, const std::vector<CaseKey>& cases,
                              const RunOptions& options) {
  if (earlier.build != now.build) return "by another build";
  if (describe_hardware(earlier.machine) != describe_hardware(now.machine)) return "on other hardware";
  const Sampling before = earlier.sampling.value_or(Sampling{});
  if (options.sustain_s > 0 && options.sustain_s != before.sustain_s) return "with another --sustain";
  if (options.samples > 0 && before.samples != options.samples)
    return before.samples == 0 ? "without --samples" : fmt::format("with --samples {}", before.samples);
  if (options.processes_were_given && options.processes != before.launches) {
    if (options.processes < before.launches) return fmt::format("with --launches {}", before.launches);
    if (has_other_cases(earlier, cases))
      return "with other --launches, and has cases that this command leaves out";
  }
  for (const CaseKey& key : cases) {
    const Manifest* const program = program_of(key);
    const auto is_other_version = [&](const Case& one) {
      return one.key.workload == key.workload && one.key.variant == key.variant && one.program &&
             one.status == Status::Passed && one.program->digest != program->digest;
    };
    if (program != nullptr && std::ranges::any_of(earlier.cases, is_other_version))
      return "with another version of the program " + key.variant;
  }
  for (const auto& [name, input] : cases.front().inputs) {
    for (const Case& one : earlier.cases) {
      const auto old = one.key.inputs.find(name);
      if (old != one.key.inputs.end() && old->second.file == base_name(input.file) &&
          old->second.digest != input.digest)
        return "from another version of " + old->second.file;
    }
  }
  return {};
}

// A later result supersedes an earlier one if it has measured all of it again, as thoroughly, on the same
// machine.
bool supersedes(const Result& later, const Result& earlier) {
  if (later.machine.name != earlier.machine.name ||
      describe_hardware(later.machine) != describe_hardware(earlier.machine))
    return earlier.cases.empty();
  std::map<CaseKey, const Case*> repeats;
  for (const Case& one : later.cases) repeats.emplace(one.key, &one);
  return std::ranges::all_of(earlier.cases, [&](const Case& one) {
    if (one.status == Status::Skipped) return true;
    const auto found = repeats.find(one.key);
    if (found == repeats.end()) return false;
    const Case& repeat = *found->second;
    if (one.program && (!repeat.program || repeat.program->digest != one.program->digest) && !one.failed())
      return false;
    // The record of a fault that comes and goes is worth keeping.
    const bool is_mended = repeat.status == Status::Passed &&
                           (one.status == Status::TimedOut || later.build != earlier.build ||
                            (one.program && repeat.program && one.program->digest != repeat.program->digest));
    if (one.failed()) return repeat.status == one.status || is_mended;
    const bool is_as_thorough =
        later.sampling == earlier.sampling || (repeat.total.samples.size() >= one.total.samples.size() &&
                                               repeat.process_count() >= one.process_count());
    return repeat.status == Status::Passed && is_as_thorough && is_sustained_as_long(repeat, one);
  });
}

}  // namespace

ResultStore::ResultStore(const RunOptions& options, const Progress& progress)
    : options_(options),
      progress_(progress),
      file_(follow_links(options.out)),
      is_stream_(Destination(options.out).is_stream) {
  if (is_stream_) {
    if (options.resume)
      throw InputError("--resume needs a file, and " + options.out.string() + " is a stream");
    return;
  }
  lock_.emplace(options.out);
  if (!has_content(options.out)) return;
  Result earlier;
  try {
    earlier = read_result(options.out);
  } catch (const InputError& error) {
    if (options.overwrite) return;
    throw InputError(fmt::format("{}; it is left as it is, so choose another --out", error.what()));
  }
  if (!options.resume) {
    // From here on, a run that is stopped must not leave the earlier cases to pass for its own.
    copy_earlier();
    write_result(options.out, {.build = earlier.build, .machine = earlier.machine, .finished = false});
    needs_copies_ = !options.overwrite && !earlier.cases.empty();
  }
  earlier_ = std::move(earlier);
}

ResultStore::~ResultStore() {
  if (copies_.empty()) return;
  std::error_code error;
  if (has_given_up_ && !has_written_cases_) {
    std::filesystem::rename(copies_.front(), file_, error);
    needs_copies_ = static_cast<bool>(error);
  }
  if (needs_copies_) {
    progress_.kept_earlier(copies_.front());
    return;
  }

  for (const Path& copy : copies_) std::filesystem::remove(copy, error);
  std::filesystem::remove(copies_.front().parent_path(), error);  // This fails unless the folder is empty.
}

Result ResultStore::begin(Result fresh, const std::vector<CaseKey>& cases) {
  const bool resumes =
      options_.resume && earlier_ && (!earlier_->cases.empty() || !earlier_->unfinished_cases.empty());
  Result result = resumes ? resume(fresh, cases) : std::move(fresh);
  for (const CaseKey& key : cases) result.unfinished_cases.insert(digest_of(key));
  // A file that is no result has no copy, and so stays until there is a case to put in its place.
  if (!is_stream_ && (earlier_ ? !resumes : !has_content(options_.out))) write_result(options_.out, result);
  if (options_.resume) earlier_.reset();
  return result;
}

Result ResultStore::resume(const Result& fresh, const std::vector<CaseKey>& cases) {
  Result result = earlier_.value_or(Result{});
  if (const std::string how = why_not_resumable(result, fresh, cases, options_); !how.empty())
    throw InputError(fmt::format("{}: cannot resume, as it was made {}; choose another --out",
                                 options_.out.string(), how));
  // The reports will then be on this command's cases alone.
  if (!options_.overwrite && std::ranges::any_of(options_.companions, has_content) &&
      has_other_cases(result, cases)) {
    copy_earlier();
    needs_copies_ = true;
  }
  if (result.file_systems && fresh.file_systems)
    result.file_systems->insert(fresh.file_systems->begin(), fresh.file_systems->end());
  if (!options_.label.empty() && result.machine.name != options_.label) {
    result.machine.name = options_.label;
    result.command = fresh.command;
  }
  if (std::optional<Sampling>& sampling = result.sampling; sampling && options_.processes_were_given) {
    sampling->launches = options_.processes;
  } else if (sampling && sampling->launches == 1 && options_.worth_pooling) {
    sampling->launches = 0;  // A run that follows the verdicts starts with one launch too.
  }
  result.finished = false;
  progress_.resumed(result);
  return result;
}

void ResultStore::copy_earlier() {
  const Path folder = options_.out.parent_path() / "earlier";
  make_folder(folder);
  std::vector<Path> files{options_.out};
  std::ranges::copy_if(options_.companions, std::back_inserter(files), has_content);
  const auto copy_of = [&](const Path& file, int number) {
    return folder / fmt::format("{}-{}{}", file.stem().string(), number, file.extension().string());
  };
  int number = 1;
  while (std::ranges::any_of(
      files, [&](const Path& file) { return std::filesystem::exists(copy_of(file, number)); }))
    ++number;
  for (const Path& file : files) {
    // Outputs are replaced and never rewritten, so a second link is a copy that keeps the owner and the
    // access list.
    const Path copy = copy_of(file, number);
    std::error_code error;
    std::filesystem::create_hard_link(follow_links(file), copy, error);
    if (error && !std::filesystem::copy_file(file, copy, error)) throw_file_error(copy, "be written", error);
    copies_.push_back(copy);
  }
}

void ResultStore::update(Result& result) {
  constexpr std::size_t most_cases_for_a_change = 256;
  constexpr double work_for_a_write = 20;
  ++changes_;
  if (changes_ * most_cases_for_a_change >= result.cases.size() ||
      since_write_.seconds() > work_for_a_write * write_s_)
    flush(result);
}

void ResultStore::flush(Result& result) {
  if (changes_ == 0 || is_stream_) return;
  const Stopwatch watch;
  assign_speedups(result.cases);
  write_result(options_.out, result);
  has_written_cases_ = true;
  changes_ = 0;
  write_s_ = watch.seconds();
  since_write_ = {};
}

void ResultStore::finish(Result& result, const std::vector<CaseKey>& cases) {
  for (const CaseKey& key : cases) result.unfinished_cases.erase(digest_of(key));
  const int launches = result.sampling.value_or(Sampling{}).launches;
  for (const Case& one : result.cases) {
    if (one.status != Status::Passed || one.process_count() == launches)
      result.unfinished_cases.erase(digest_of(one.key));
  }
  result.finished = result.unfinished_cases.empty();
  assign_speedups(result.cases);
  write_result(options_.out, result);
  changes_ = 0;
  if (earlier_ && supersedes(result, *earlier_)) needs_copies_ = false;
}

void ResultStore::give_up(Result& result) {
  has_given_up_ = true;
  flush(result);
}

}  // namespace reprise
