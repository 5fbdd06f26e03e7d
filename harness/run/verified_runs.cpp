#include "harness/run/verified_runs.hpp"

#include <thread>

#include "harness/checks.hpp"
#include "harness/device/gpu.hpp"
#include "harness/machine/topology.hpp"
#include "harness/run/measure.hpp"
#include "support/job_limits.hpp"

namespace reprise {

Status status_after(const std::exception& cause, bool has_run) {
  if (dynamic_cast<const WrongAnswer*>(&cause) != nullptr) return Status::Wrong;
  if (dynamic_cast<const UnsoundRun*>(&cause) != nullptr) return Status::Unsound;
  // A variant that has run once can run here, so giving up later is a fault.
  return dynamic_cast<const Unavailable*>(&cause) != nullptr && !has_run ? Status::Skipped : Status::Crashed;
}

void VerifiedRuns::poison() {
  fixture_.poison_output();
  if (uses_gpu(record_.needs)) gpu::poison_buffers();
}

void VerifiedRuns::flush_host_caches() { host_cache_.flush(threads_within_limit(host_topology().cores)); }

void VerifiedRuns::flush_gpu_cache() const {
  if (uses_gpu(record_.needs)) gpu::flush_cache();
}

void VerifiedRuns::run(Stages& stages) {
  fixture_.run(stages);
  if (uses_gpu(record_.needs)) gpu::finish();
}

RunRecord VerifiedRuns::timed_run() {
  const std::string name = range_name(record_.key);
  const timeline::Range range(name, timeline::Level::Case);
  return record_run(
      stages_, [&] { run(stages_); }, [&] { latest_output_ = OutputProbe(fixture_.output_bytes()); });
}

RunRecord VerifiedRuns::sample(const std::string& occasion) {
  poison();
  flush_host_caches();
  flush_gpu_cache();
  RunRecord record = timed_run();
  verify(occasion);
  return record;
}

void VerifiedRuns::expect(const Path& reference) {
  fixture_.load_reference(reference);
  verified_.clear();
}

void VerifiedRuns::verify(const std::string& occasion) {
  // An output that equals a verified one to the last bit needs no second comparison.
  if (verified_.insert(fixture_.output_digest()).second)
    require(fixture_.check_against_reference(), occasion);
  require_settled_output();
}

void VerifiedRuns::require(Checks checks, const std::string& occasion) {
  const std::string failure = first_failure(checks);
  // A wrong answer may be one that is still being written.
  if (!failure.empty()) std::this_thread::sleep_for(std::chrono::milliseconds(250));
  require_settled_output();
  if (record_.checks.empty() || !failure.empty()) record_.checks = std::move(checks);
  if (!failure.empty()) throw WrongAnswer(occasion + failure);
}

void VerifiedRuns::require_settled_output() {
  if (OutputProbe(fixture_.output_bytes()) != latest_output_)
    throw UnsoundRun("its output changed after the clock had stopped; run() must wait for all of its work");
}

}  // namespace reprise
