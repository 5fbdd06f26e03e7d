// `reprise minkowski` on a user's own volume, as the job that --sustain repeats. Reading and decoding a scan
// can take many times as long as analysing it. A generated volume stands for a simulation's, which is in
// memory already, so it has no such job.
#pragma once

#include "harness/observed_backend.hpp"
#include "harness/registry.hpp"
#include "harness/workload_info.hpp"
#include "variants/minkowski/tool/measure_file.hpp"

namespace reprise::minkowski {

/// The variants of `Workload` are registered for the type `Job`.
template <class Workload, class Job>
class MeasureCommand final : public BatchCommand {
 public:
  explicit MeasureCommand(const InputRequest& request) : volume_(request.files.at("volume")) {
    Minkowski::Input input = Workload::load(request);
    request_ = {
        .thresholds = std::move(input.thresholds), .border = input.bounds.border, .spacing = input.spacing};
  }

  /// A header may name other files anywhere, so the volume is not copied, but read where it lies.
  [[nodiscard]] std::vector<std::vector<Path>> parts() const override { return {std::vector<Path>()}; }

  void run(const CommandJob& job) override {
    FileRequest request = request_;
    request.backend =
        observed_backend<Minkowski, Job>(job, {.digest = Workload::digest, .check = Workload::check});
    measure_file(*timed_as(Activity::Reading, [&] { return open_volume(volume_); }), request);
  }

 private:
  Path volume_;
  FileRequest request_;
};

template <class Workload, class Job>
CommandHook measure_command() {
  return {.open = [](const InputRequest& request) -> std::unique_ptr<BatchCommand> {
            return std::make_unique<MeasureCommand<Workload, Job>>(request);
          },
          .job = "one volume, from its files",
          .needs_files = true};
}

}  // namespace reprise::minkowski
