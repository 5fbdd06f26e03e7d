#include "harness/worker.hpp"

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

Json answer(const Json& request) {
  if (!request.contains("key")) return describe_machine(request.at("device"), request.at("with_gpu"));
  return measure({.key = request.at("key"),
                  .folder = request.at("folder").get<std::string>(),
                  .samples = request.at("samples"),
                  .index = request.at("index"),
                  .of = request.at("of"),
                  .previews = request.at("previews"),
                  .answer_only = request.at("answer_only")});
}

// Null if the child did not answer; `outcome` then says why.
Json ask_child(const Json& request, double timeout_s, ChildOutcome& outcome) {
  const ScratchFolder exchange;
  send(exchange.path() / "request", request);
  outcome = run_self({worker_flag, exchange.path()}, timeout_s);
  if (outcome.failure.empty() && !std::filesystem::exists(exchange.path() / "reply")) {
    outcome.failure = "exited before it had finished";
  }
  if (!outcome.failure.empty()) return nullptr;
  Json reply = receive(exchange.path() / "reply");
  if (reply.contains("input_error")) throw InputError(reply.at("input_error").get<std::string>());
  return reply;
}

}  // namespace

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

Case measure_in_child(const Launch& launch, double timeout_s) {
  ChildOutcome outcome;
  const Json reply = ask_child({{"key", launch.key},
                                {"folder", launch.folder.string()},
                                {"samples", launch.samples},
                                {"index", launch.index},
                                {"of", launch.of},
                                {"previews", launch.previews},
                                {"answer_only", launch.answer_only}},
                               timeout_s, outcome);
  if (!reply.is_null()) return reply;
  return {.key = launch.key,
          .workload_version = registry().workload(launch.key.workload).info.version,
          .needs = registry().variant(launch.key.workload, launch.key.variant).info.needs,
          .status = outcome.timed_out ? Status::TimedOut : Status::Crashed,
          .reason = outcome.failure};
}

Json describe_machine_in_child(int device) {
  constexpr double timeout_s = 120;
  ChildOutcome with_gpu;
  Json machine = ask_child({{"device", device}, {"with_gpu", true}}, timeout_s, with_gpu);
  if (!machine.is_null()) return machine;
  // A broken driver must not keep the CPU's cases from running. The GPU's are tried too, and fail for
  // themselves.
  ChildOutcome without_gpu;
  machine = ask_child({{"device", device}, {"with_gpu", false}}, timeout_s, without_gpu);
  if (machine.is_null()) throw std::runtime_error("the probe of this machine " + without_gpu.failure);
  machine["gpu_probe_failure"] = with_gpu.failure;
  return machine;
}

}  // namespace reprise
