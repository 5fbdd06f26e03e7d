#include "harness/run/worker.hpp"

#include <concepts>
#include <tuple>

#include "harness/machine/machine.hpp"
#include "harness/machine/placement.hpp"
#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "harness/run/child_process.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/program/measure_program.hpp"
#include "harness/run/signals.hpp"
#include "harness/run/suspension.hpp"
#include "reprise/errors.hpp"
#include "support/scratch.hpp"

namespace reprise {
namespace {

// Messages travel as CBOR, which carries a file name that is not UTF-8 unchanged. JSON text would not.
std::string to_bytes(const Json& message) {
  std::string bytes;
  Json::to_cbor(message, bytes);
  return bytes;
}

// Ties all fields of a task, or of one of its parts. A structured binding stops compiling when its type gains
// a field, so no field can fail to reach the child.
template <class Part>
auto fields_of(Part& part) {
  using Type = std::remove_const_t<Part>;
  if constexpr (std::same_as<Type, ProcessTask>) {
    auto& [key, folder, mode] = part;
    return std::tie(key, folder, mode);
  } else if constexpr (std::same_as<Type, TimedSampling>) {
    auto& [samples, processes, first] = part;
    return std::tie(samples, processes, first);
  } else if constexpr (std::same_as<Type, ProgramSampling>) {
    auto& [manifest, sampling, timeout_s] = part;
    return std::tie(manifest, sampling, timeout_s);
  } else if constexpr (std::same_as<Type, FirstProcess>) {
    auto& [may_be_the_only, checks_altered_input, previews, energy] = part;
    return std::tie(may_be_the_only, checks_altered_input, previews, energy);
  } else if constexpr (std::same_as<Type, BaselineAnswer>) {
    auto& [inputs] = part;
    return std::tie(inputs);
  } else if constexpr (std::same_as<Type, InputTrial> || std::same_as<Type, JobTrial> ||
                       std::same_as<Type, CommandAnswer>) {
    static_assert(std::is_empty_v<Type>);
    return std::tie();
  } else if constexpr (std::same_as<Type, UnseenTrial>) {
    auto& [starts_altered, warm_ups, samples] = part;
    return std::tie(starts_altered, warm_ups, samples);
  } else if constexpr (std::same_as<Type, NodePlan>) {
    auto& [runs_command, devices, threads, streams, first, most, fixtures, seconds, search_s, sampled_s] =
        part;
    return std::tie(runs_command, devices, threads, streams, first, most, fixtures, seconds, search_s,
                    sampled_s);
  } else {
    static_assert(std::same_as<Type, SustainedStream>, "list the fields of the new part here");
    auto& [index, plan, shared_folder] = part;
    return std::tie(index, plan, shared_folder);
  }
}

// A part is packed as the list of its fields, and a variant as its index and its content.
struct TaskCodec {
  template <class T>
  static Json pack(const T& value) {
    if constexpr (std::is_constructible_v<Json, T>) {
      return value;
    } else {
      return std::apply([](const auto&... field) { return Json::array({pack(field)...}); }, fields_of(value));
    }
  }
  template <class T>
  static Json pack(const std::optional<T>& value) {
    return value ? pack(*value) : Json();
  }
  template <class... Modes>
  static Json pack(const std::variant<Modes...>& mode) {
    return Json::array({mode.index(), std::visit([](const auto& content) { return pack(content); }, mode)});
  }

  template <class T>
  static void unpack(const Json& in, T& value) {
    if constexpr (std::is_constructible_v<Json, T>) {
      in.get_to(value);
    } else {
      [[maybe_unused]] std::size_t next = 0;
      std::apply([&](auto&... field) { (unpack(in.at(next++), field), ...); }, fields_of(value));
    }
  }
  template <class T>
  static void unpack(const Json& in, std::optional<T>& value) {
    if (!in.is_null()) unpack(in, value.emplace());
  }
  template <class... Modes>
  static void unpack(const Json& in, std::variant<Modes...>& mode) {
    mode = std::array<std::variant<Modes...>, sizeof...(Modes)>{Modes{}...}.at(in.at(0).get<std::size_t>());
    std::visit([&](auto& content) { unpack(in.at(1), content); }, mode);
  }
};

// A request is a task, or else asks for the machine's record.
Json answer(const std::string& bytes) {
  const Json request = Json::from_cbor(bytes);
  if (!request.contains("task")) return describe_machine(request.at("device"), request.at("with_gpu"));
  const ProcessTask task = decode_task(bytes);
  const auto* const program = std::get_if<ProgramSampling>(&task.mode);
  if (program == nullptr) return measure(task);
  // The program's processes must end with this one, whatever ends it.
  clean_up_on_signals();
  end_with_parent(SIGTERM);
  return measure_program(task.key, *program);
}

struct Reply {
  ChildOutcome outcome;
  std::optional<Json> message;  // Empty if the child did not answer; `outcome` then says why.
};

std::vector<Reply> ask_children(const std::vector<std::string>& requests, double timeout_s,
                                std::size_t at_once = 1) {
  const std::vector<ScratchFolder> exchanges(requests.size());
  std::vector<std::vector<std::string>> commands;
  for (std::size_t k = 0; k < requests.size(); ++k) {
    write_text_file(exchanges[k].path() / "request", requests[k]);
    commands.push_back({worker_flag, exchanges[k].path()});
  }
  std::vector<Reply> replies;
  for (const ChildOutcome& outcome : run_self(commands, timeout_s, at_once)) {
    const Path file = exchanges[replies.size()].path() / "reply";
    Reply& reply = replies.emplace_back(Reply{.outcome = outcome});
    if (outcome.failure.empty() && !std::filesystem::exists(file))
      reply.outcome.failure = "exited before it had finished";
    if (!reply.outcome.failure.empty()) continue;
    const Json message = Json::from_cbor(read_text_file(file));
    if (message.contains("input_error")) throw InputError(message.at("input_error").get<std::string>());
    reply.message = message;
  }
  return replies;
}

Case case_in(const Reply& reply, const CaseKey& key) {
  if (reply.message) {
    Case one = *reply.message;
    if (reply.outcome.was_suspended) one.notes.emplace_back(suspension_note);
    return one;
  }
  Case failed = unrun_case(key);
  failed.status = reply.outcome.timed_out ? Status::TimedOut : Status::Crashed;
  failed.reason = reply.outcome.failure;
  return failed;
}

}  // namespace

std::string encode_task(const ProcessTask& task) { return to_bytes({{"task", TaskCodec::pack(task)}}); }

ProcessTask decode_task(const std::string& bytes) {
  ProcessTask task;
  TaskCodec::unpack(Json::from_cbor(bytes).at("task"), task);
  return task;
}

void serve_as_worker(const Path& exchange) {
  end_with_parent(SIGKILL);
  Json reply;
  try {
    reply = answer(read_text_file(exchange / "request"));
  } catch (const InputError& error) {
    reply = {{"input_error", error.what()}};
  }
  write_text_file(exchange / "reply", to_bytes(reply));
}

std::vector<Case> measure_in_children(const std::vector<ProcessTask>& tasks, double timeout_s,
                                      std::size_t at_once) {
  std::vector<std::string> requests(tasks.size());
  std::ranges::transform(tasks, requests.begin(), encode_task);
  std::vector<Case> cases;
  for (const Reply& reply : ask_children(requests, timeout_s, at_once))
    cases.push_back(case_in(reply, tasks[cases.size()].key));
  return cases;
}

Case measure_in_child(const ProcessTask& task, double timeout_s) {
  return measure_in_children({task}, timeout_s, 1).front();
}

MachineRecord describe_machine_in_child(int device) {
  const auto probe = [&](bool with_gpu) {
    constexpr double timeout_s = 120;
    return ask_children({to_bytes({{"device", device}, {"with_gpu", with_gpu}})}, timeout_s).front();
  };
  const Reply with_gpu = probe(true);
  // A broken driver must not keep the CPU's cases from running. The GPU's cases are still tried, and each
  // then reports its own failure.
  const Reply reply = with_gpu.message ? with_gpu : probe(false);
  if (!reply.message) throw std::runtime_error("the probe of this machine " + reply.outcome.failure);
  MachineRecord machine = *reply.message;
  if (!with_gpu.message) machine.gpu_probe_failure = with_gpu.outcome.failure;
  machine.binding = describe_binding();
  return machine;
}

}  // namespace reprise
