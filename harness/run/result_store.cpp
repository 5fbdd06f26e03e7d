#include "harness/run/result_store.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reprise/errors.hpp"
#include "support/staged_file.hpp"

namespace reprise {
namespace {

bool has_content(const Path& file) {
  return std::filesystem::exists(file) && !std::filesystem::is_empty(file);
}

double sustained_seconds(const Case& one) { return one.sustained ? one.sustained->seconds.value_or(0) : 0; }

void require_resumable(const Result& earlier, const Result& now, const RunOptions& options) {
  const auto refuse = [&](const std::string& what) {
    throw InputError(fmt::format("{}: cannot resume, as it was made {}; choose another --out",
                                 options.out.string(), what));
  };
  if (earlier.build != now.build) refuse("by another build");
  if (describe_hardware(earlier.machine) != describe_hardware(now.machine)) refuse("on other hardware");
  const Sampling before = earlier.sampling.value_or(Sampling{});
  if (options.samples > 0 && before.samples != options.samples)
    refuse(before.samples == 0 ? "without --samples" : fmt::format("with --samples {}", before.samples));
  if (options.processes_were_given && before.launches > options.processes)
    refuse(fmt::format("with --launches {}", before.launches));
  for (const Case& one : earlier.cases) {
    if (options.sustain_s > 0 && one.status == Status::Passed &&
        std::abs(sustained_seconds(one) - options.sustain_s) > 1e-6)
      refuse("with another --sustain");
  }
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
    if (one.failed()) return repeat.status != Status::Skipped;
    const bool is_as_thorough =
        later.sampling == earlier.sampling || (repeat.total.samples.size() >= one.total.samples.size() &&
                                               repeat.process_count() >= one.process_count());
    return repeat.status == Status::Passed && is_as_thorough &&
           sustained_seconds(repeat) + 1e-6 >= sustained_seconds(one);
  });
}

}  // namespace

ResultStore::ResultStore(const RunOptions& options, const Progress& progress)
    : options_(options), progress_(progress), is_stream_(Destination(options.out).is_stream) {
  if (is_stream_) {
    if (options.resume)
      throw InputError("--resume needs a file, and " + options.out.string() + " is a stream");
    return;
  }
  lock_.emplace(options.out);
  if (!has_content(options.out) || (options.overwrite && !options.resume)) return;
  try {
    earlier_ = read_result(options.out);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}; it is left as it is, so choose another --out", error.what()));
  }
}

ResultStore::~ResultStore() {
  if (copies_.empty()) return;
  if (needs_copies_) {
    progress_.kept_earlier(copies_.front());
    return;
  }
  std::error_code ignored;
  for (const Path& copy : copies_) std::filesystem::remove(copy, ignored);
  std::filesystem::remove(copies_.front().parent_path(), ignored);  // This fails unless the folder is empty.
}

Result ResultStore::begin(Result fresh) {
  if (!earlier_) {
    if (!is_stream_ && !has_content(options_.out)) write_result(options_.out, fresh);
    return fresh;
  }
  if (!options_.resume) {
    copy_earlier();
    return fresh;
  }
  require_resumable(*earlier_, fresh, options_);
  Result result = std::move(*earlier_);
  earlier_.reset();
  if (result.file_systems && fresh.file_systems) result.file_systems->merge(*fresh.file_systems);
  if (!options_.label.empty() && result.machine.name != options_.label) {
    result.machine.name = options_.label;
    result.command = fresh.command;
  }
  Sampling sampling = result.sampling.value_or(Sampling{});
  sampling.launches = std::max(sampling.launches, options_.processes);
  result.sampling = sampling;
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
    const StagedFile copy(copy_of(file, number));
    std::error_code error;
    if (!std::filesystem::copy_file(file, copy.path(), error))
      throw_file_error(copy.destination(), "be written", error);
    copy.commit();
    copies_.push_back(copy.destination());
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
  if (changes_ == 0 || (is_stream_ && result.finished != true)) return;
  const Stopwatch watch;
  assign_speedups(result.cases);
  write_result(options_.out, result);
  needs_copies_ = true;
  changes_ = 0;
  write_s_ = watch.seconds();
  since_write_ = {};
}

void ResultStore::finish(Result& result) {
  result.finished = true;
  ++changes_;
  flush(result);
  needs_copies_ = earlier_ && !supersedes(result, *earlier_);
}

}  // namespace reprise
