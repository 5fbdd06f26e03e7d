#include "harness/worker.hpp"

#include <tuple>

#include "harness/child_process.hpp"
#include "harness/machine/machine.hpp"
#include "harness/registry.hpp"
#include "support/errors.hpp"

namespace reprise {
namespace {

// A file name need not be UTF-8. CBOR carries it unchanged, where JSON would not.
void send(const Path& file, const Json& message) {
  std::string bytes;
  Json::to_cbor(message, bytes);
  write_text_file(file, bytes);
}

Json receive(const Path& file) { return Json::from_cbor(read_text_file(file)); }

// The binding stops compiling when Launch gains a field, so none can fail to reach the child.
auto fields_of(auto& launch) {
  auto& [key, folder, samples, index, of, may_stand_alone, inputs, previews, energy, answer_only, sustain_s] =
      launch;
  return std::tie(key, folder, samples, index, of, may_stand_alone, inputs, previews, energy, answer_only,
                  sustain_s);
}

Json answer(const Json& request) {
  if (!request.contains("launch")) return describe_machine(request.at("device"), request.at("with_gpu"));
  return measure(launch_in(request));
}

struct Reply {
  ChildOutcome outcome;
  std::optional<Json> message;  // Empty if the child did not answer; `outcome` then says why.
};

std::vector<Reply> ask_children(const std::vector<Json>& requests, double timeout_s) {
  const std::vector<ScratchFolder> exchanges(requests.size());
  std::vector<std::vector<std::string>> commands;
  for (std::size_t k = 0; k < requests.size(); ++k) {
    send(exchanges[k].path() / "request", requests[k]);
    commands.push_back({worker_flag, exchanges[k].path()});
  }
  std::vector<Reply> replies;
  for (const ChildOutcome& outcome : run_self(commands, timeout_s)) {
    const Path file = exchanges[replies.size()].path() / "reply";
    Reply& reply = replies.emplace_back(Reply{outcome, {}});
    if (outcome.failure.empty() && !std::filesystem::exists(file))
      reply.outcome.failure = "exited before it had finished";
    if (!reply.outcome.failure.empty()) continue;
    const Json message = receive(file);
    if (message.contains("input_error")) throw InputError(message.at("input_error").get<std::string>());
    reply.message = message;
  }
  return replies;
}

Case case_in(const Reply& reply, const CaseKey& key) {
  if (reply.message) return *reply.message;
  return {.key = key,
          .workload_version = registry().workload(key.workload).info.version,
          .needs = registry().variant(key.workload, key.variant).info.needs,
          .status = reply.outcome.timed_out ? Status::TimedOut : Status::Crashed,
          .reason = reply.outcome.failure};
}

}  // namespace

Json request_for(const Launch& launch) { return {{"launch", fields_of(launch)}}; }

Launch launch_in(const Json& request) {
  Launch launch;
  auto value = request.at("launch").begin();
  std::apply([&](auto&... field) { (value++->get_to(field), ...); }, fields_of(launch));
  return launch;
}

void serve_as_worker(const Path& exchange) {
  end_with_parent();
  Json reply;
  try {
    reply = answer(receive(exchange / "request"));
  } catch (const InputError& error) {
    reply = {{"input_error", error.what()}};
  }
  send(exchange / "reply", reply);
}

std::vector<Case> measure_in_children(const std::vector<Launch>& launches, double timeout_s) {
  std::vector<Json> requests(launches.size());
  std::ranges::transform(launches, requests.begin(), request_for);
  std::vector<Case> cases;
  for (const Reply& reply : ask_children(requests, timeout_s))
    cases.push_back(case_in(reply, launches[cases.size()].key));
  return cases;
}

Case measure_in_child(const Launch& launch, double timeout_s) {
  return measure_in_children({launch}, timeout_s).front();
}

Json describe_machine_in_child(int device) {
  const auto probe = [&](bool with_gpu) {
    constexpr double timeout_s = 120;
    return ask_children(std::vector<Json>(1, {{"device", device}, {"with_gpu", with_gpu}}), timeout_s)
        .front();
  };
  const Reply with_gpu = probe(true);
  if (with_gpu.message) return *with_gpu.message;
  // A broken driver must not keep the CPU's cases from running. The GPU's are tried too, and fail for
  // themselves.
  const Reply without_gpu = probe(false);
  if (!without_gpu.message)
    throw std::runtime_error("the probe of this machine " + without_gpu.outcome.failure);
  Json machine = *without_gpu.message;
  machine["gpu_probe_failure"] = with_gpu.outcome.failure;
  return machine;
}

}  // namespace reprise
