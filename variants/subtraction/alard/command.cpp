#include "variants/subtraction/alard/command.hpp"

#include "harness/observed_backend.hpp"
#include "variants/subtraction/alard/solve_on_gpu.hpp"
#include "variants/subtraction/alard/workload.hpp"
#include "variants/subtraction/common/parameters.hpp"
#include "variants/subtraction/tool/command_request.hpp"
#include "variants/subtraction/tool/pair_list.hpp"

namespace reprise::subtraction {
namespace {

constexpr SolutionChecks<Subtraction> subtraction_checks{
    .digest = [](const Pair& pair, Digest& digest) { SubtractionWorkload::digest(PairOnDisk{pair}, digest); },
    .check =
        [](const Pair& pair, const Difference& reference, const Difference& output) {
          return SubtractionWorkload::check(PairOnDisk{pair}, reference, output);
        },
    .on_gpu = solve_on_gpu};

// A case has a value for every parameter, so one counts as given if it is not the workload's default.
SubtractRequest request_of(const InputRequest& input) {
  const Parameters defaults = default_values(SubtractionWorkload::info().parameters);
  const auto was_given = [&](const std::string& name) {
    return defaults.values.contains(name) && input.parameters.at(name) != defaults.at(name);
  };
  Parameters parameters = default_values(subtract_parameters());
  for (auto& [name, value] : parameters.values) {
    if (was_given(name)) value = input.parameters.at(name);
  }
  return command_request(parameters, was_given,
                         input.files.contains("substamps") ? input.files.at("substamps") : Path());
}

class SubtractCommand final : public BatchCommand {
 public:
  explicit SubtractCommand(const InputRequest& input) : request_(request_of(input)) {
    if (input.files.empty()) {
      const StarFieldFiles generated = generated_pair(input);
      request_.exposures[Science].image = generated.science;
      request_.exposures[Template].image = generated.template_image;
    } else {
      request_.exposures[Science].image = input.files.at("science");
      request_.exposures[Template].image = input.files.at("template");
    }
    request_.command = {"reprise", "run", Subtraction::name};
    request_.digest_of = [](const Path& file) { return Digest().add_file(file).hex(); };
  }

  [[nodiscard]] std::vector<std::vector<Path>> parts() const override {
    return {{request_.exposures[Science].image}};
  }

  void run(const CommandJob& job) override {
    SubtractRequest request = request_;
    request.backend = observed_backend(job, subtraction_checks);
    request.exposures[Science].image = job.inputs.front();
    request.products.difference = job.out_folder / difference_name(job.inputs.front());
    Outputs outputs;
    subtract_frame(std::move(request), templates_, outputs);
  }

 private:
  SubtractRequest request_;
  PreparedTemplates templates_;
};

}  // namespace

std::unique_ptr<BatchCommand> open_subtract_command(const InputRequest& request) {
  return std::make_unique<SubtractCommand>(request);
}

}  // namespace reprise::subtraction
