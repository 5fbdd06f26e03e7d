#include "harness/run/program/job_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>

#include "harness/results/json.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

constexpr int skip_status = 77;  // As in Automake's and Meson's tests.

// A program's words go into tables and onto terminals, where control characters would act.
std::string as_short_line(std::string text) {
  constexpr std::size_t longest = 300;
  std::ranges::replace_if(text, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  text.erase(0, text.find_first_not_of(' ')).erase(text.find_last_not_of(' ') + 1);
  return text.size() > longest ? text.substr(0, longest) + "..." : text;
}

// The protocol's messages are left out.
std::vector<std::string> printed_lines(const Process& process) {
  std::vector<std::string> lines = split(process.printed(), "\r\n");
  std::ranges::transform(lines, lines.begin(), as_short_line);
  std::erase_if(lines, [](const std::string& line) { return line.empty() || line.starts_with("{\""); });
  return lines;
}

// The case's reason has room for one line, and a traceback needs more.
void show_last_lines(const Process& process) {
  constexpr std::size_t most_lines = 12;
  const std::vector<std::string> lines = printed_lines(process);
  if (lines.size() < 2) return;
  for (const std::string& line : std::span(lines).last(std::min(lines.size(), most_lines)))
    fmt::print(stderr, "  | {}\n", line);
}

[[noreturn]] void fail_as_ended(const Process& process, const std::string& when) {
  const std::vector<std::string> lines = printed_lines(process);
  if (process.exit_status() == skip_status) throw Unavailable(lines.empty() ? "it declines" : lines.back());
  show_last_lines(process);
  throw std::runtime_error(process.how_it_ended() + when + (lines.empty() ? "" : ": " + lines.back()));
}

// The nth of the GPUs that this process sees, as CUDA_VISIBLE_DEVICES names it.
std::string visible_device(int device) {
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");  // NOLINT(concurrency-mt-unsafe)
  if (visible == nullptr) return std::to_string(device);
  const std::vector<std::string> devices = split(visible, ", ");
  return device < std::ssize(devices) ? devices[device] : "";
}

// A serialiser may give every key, with null, false or an empty text for those that do not apply.
bool says(const Json& message, const char* key) {
  if (!message.contains(key)) return false;
  const Json& value = message.at(key);
  return value.is_string() ? !value.get<std::string>().empty() : !value.is_null() && value != false;
}

// Libraries print what they like, and may leave a line unfinished. So a message is a line that starts with a
// brace, or the end of any other line if that is an object with one of the protocol's keys.
std::optional<Json> message_in(const std::string& line) {
  const std::size_t start = line.find('{');
  if (start == std::string::npos) return std::nullopt;
  Json message = Json::parse(line.substr(start), nullptr, /*allow_exceptions=*/false);
  if (start > 0 && !message.contains("ready") && !message.contains("done")) return std::nullopt;
  return std::make_optional(std::move(message));
}

// Waits for the message that says `key`.
Json await(Process& process, const char* key, const char* when) {
  const auto text_of = [](const Json& value) {
    return as_short_line(value.is_string() ? value.get<std::string>() : value.dump());
  };
  try {
    while (const std::optional<std::string> line = process.receive()) {
      const std::optional<Json> message = message_in(*line);
      if (!message) continue;
      if (says(*message, "skip")) throw Unavailable(text_of(message->at("skip")));
      if (says(*message, "error")) {
        process.drain();
        show_last_lines(process);
        throw std::runtime_error(text_of(message->at("error")));
      }
      if (says(*message, key)) return *message;
      throw std::runtime_error(
          fmt::format(R"(it printed {} where {{"{}": true}} was due)", as_short_line(*line), key));
    }
  } catch (const ProgramTimeout& timeout) {
    throw ProgramTimeout(
        fmt::format(R"({}, with no line {{"{}": true}}; is its output flushed?)", timeout.what(), key));
  }
  fail_as_ended(process, when);
}

std::vector<StageTime> stages_in(const Json& done) {
  constexpr std::size_t most_stages = 64;
  const Json stages = says(done, "stages") ? done.at("stages") : Json::object();
  if (!stages.is_object() || stages.size() > most_stages)
    throw std::runtime_error(
        fmt::format("its stages must be an object of up to {} names and seconds", most_stages));
  std::vector<StageTime> times;
  for (const auto& [name, seconds] : stages.items()) {
    const auto is_plain = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
    };
    if (name.empty() || name.size() > 40 || name == "total" || name == "cold" ||
        !std::ranges::all_of(name, is_plain))
      throw std::runtime_error(
          fmt::format("its stage '{}' needs a name of up to 40 letters, digits, hyphens and underscores, "
                      "other than total or cold",
                      as_short_line(name)));
    if (!seconds.is_number() || seconds.get<double>() < 0)
      throw std::runtime_error(
          fmt::format("its stage '{}' must be a number of seconds, and not negative", name));
    times.push_back({.name = name, .seconds = seconds});
  }
  return times;
}

bool has_version_number(const std::string& line) {
  for (std::size_t dot = line.find('.', 1); dot != std::string::npos; dot = line.find('.', dot + 1)) {
    const auto is_digit = [&](std::size_t at) { return line[at] >= '0' && line[at] <= '9'; };
    if (is_digit(dot - 1) && is_digit(dot + 1)) return true;
  }
  return false;
}

}  // namespace

JobRunner::JobRunner(const Manifest& manifest, const CaseKey& key, const ProgramJob& first, double timeout_s)
    : manifest_(manifest), threads_(key.threads), device_(key.device), limit_(timeout_s) {
  if (!manifest.is_resident) return;
  await(resident_.emplace(invocation_for(first), limit_), "ready",
        R"( before it had printed {"ready": true}, as the decorator's serve() does)");
  setup_s_ = resident_->seconds();
}

Invocation JobRunner::invocation_for(const ProgramJob& job) const {
  const auto value_of = [&](const std::string& name) -> std::string {
    if (job.inputs.contains(name)) return job.inputs.at(name);
    if (job.outputs.contains(name)) return job.outputs.at(name);
    if (job.parameters.values.contains(name)) return job.parameters.text(name);
    throw Unavailable(fmt::format("its command needs '{}', which only a generated input has", name));
  };
  Invocation invocation{.folder = manifest_.file.parent_path()};
  for (const std::string& word : manifest_.command)
    invocation.command.push_back(fill_placeholders(word, value_of));
  for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"})
    invocation.variables[name] = std::to_string(threads_);
  invocation.variables["CUDA_VISIBLE_DEVICES"] =
      uses_gpu(manifest_.info.needs) ? visible_device(device_) : "";
  return invocation;
}

RunRecord JobRunner::run(const ProgramJob& job) {
  const Stopwatch watch;
  try {
    RunRecord record = resident_ ? run_resident(job) : run_whole(job);
    ++runs_;
    longest_run_s_ = std::max(longest_run_s_, record.total_s);
    return record;
  } catch (const ProgramTimeout&) {
    if (runs_ == 0 || watch.seconds() > 2 * longest_run_s_) throw;
    throw ProgramTimeout(
        fmt::format("its runs take up to {:.3g} s each, and --timeout was used up in run {}; raise it",
                    longest_run_s_, runs_ + 1));
  }
}

RunRecord JobRunner::run_whole(const ProgramJob& job) {
  Process process(invocation_for(job), limit_);
  const double before_s = ProcessTree::ended_cpu_seconds();
  process.close_input();
  process.wait();
  RunRecord record{.total_s = process.seconds()};
  ProcessTree::end();
  record.cpu_s = ProcessTree::ended_cpu_seconds() - before_s;
  if (process.exit_status() != 0) fail_as_ended(process, "");
  return record;
}

RunRecord JobRunner::run_resident(const ProgramJob& job) {
  Process& process = resident_.value();  // NOLINT(bugprone-unchecked-optional-access): run() has checked.
  const std::string message =
      to_compact_text({{"inputs", job.inputs}, {"outputs", job.outputs}, {"parameters", job.parameters}});
  const double before_s = ProcessTree::cpu_seconds();
  const Stopwatch watch;
  process.send(message);
  const Json done = await(process, "done", " in a job");
  RunRecord record{.total_s = watch.seconds(), .stages = stages_in(done)};
  record.cpu_s = ProcessTree::cpu_seconds() - before_s;
  return record;
}

void JobRunner::finish(double grace_s) {
  if (!resident_) return;
  limit_ = TimeLimit(grace_s);
  resident_->close_input();
  try {
    resident_->wait();
  } catch (const ProgramTimeout&) {  // NOLINT(bugprone-empty-catch): its jobs are done, and it is killed now.
  }
  resident_.reset();
}

std::string version_of(const Manifest& manifest) {
  if (manifest.version_command.empty()) return as_short_line(manifest.version);
  TimeLimit limit(60);
  Process process({.command = manifest.version_command, .folder = manifest.file.parent_path()}, limit);
  process.close_input();
  process.wait();
  // Many programs give their version only in their usage, and then exit with an error.
  const std::vector<std::string> lines = printed_lines(process);
  const auto found = std::ranges::find_if(lines, has_version_number);
  if (found != lines.end()) return *found;
  if (process.exit_status() != 0) fail_as_ended(process, " when it was asked for its version");
  return lines.empty() ? "" : lines.front();
}

}  // namespace reprise
