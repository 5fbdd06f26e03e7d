#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/command.hpp"
#include "harness/device/gpu.hpp"
#include "harness/registry.hpp"
#include "harness/results/json.hpp"
#include "harness/run/plan.hpp"
#include "reports/claims/paper.hpp"
#include "reprise/errors.hpp"
#include "support/suggestion.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

using Variants = std::vector<const VariantEntry*>;

Json describe_parameters(const std::vector<ParameterSpec>& specs) {
  Json list = Json::array();
  for (const ParameterSpec& spec : specs) {
    list.push_back({{"name", spec.name},
                    {"description", spec.description},
                    {"default", to_json(spec.default_value)},
                    {"accepts", spec.accepted()}});
  }
  return list;
}

Json describe_files(const std::vector<FileSpec>& specs) {
  Json list = Json::array();
  for (const FileSpec& spec : specs)
    list.push_back({{"name", spec.name}, {"description", spec.description}, {"ending", spec.ending}});
  return list;
}

class List : public Command {
 public:
  Description describe() override {
    return {"list",
            "Show workloads, variants, parameters and experiments",
            "reprise list 'cuda-*'",
            {{"pattern", &pattern_, "Of a field, workload, variant or experiment"},
             {"--json", &json_, "For programs"}},
            /*writes_files=*/false};
  }

  int execute(const Arguments& /*command_line*/) override {
    no_gpu_ = gpu::why_unavailable();
    for (const WorkloadEntry* workload : registry().workloads()) {
      Variants variants = registry().variants(workload->name);
      std::erase_if(variants, [&](const VariantEntry* one) {
        return !matches({workload->info.field, workload->name, one->info.name});
      });
      if (variants.empty()) continue;
      add_text(*workload, variants);
      add_json(*workload, variants);
    }
    add_experiments();
    if (text_.empty())
      throw InputError("nothing matches '" + pattern_ + "'" + suggestion(pattern_, known_names_));
    fmt::print("{}", json_ ? to_text(document_) : text_);
    return exit_ok;
  }

 private:
  bool matches(std::initializer_list<std::string> names) {
    known_names_.insert(known_names_.end(), names);
    return std::ranges::any_of(names, [&](const std::string& name) { return matches_glob(pattern_, name); });
  }

  [[nodiscard]] std::string why_skipped(const VariantInfo& variant) const {
    return uses_gpu(variant.needs) ? no_gpu_ : "";
  }

  void add_text(const WorkloadEntry& workload, const Variants& variants) {
    std::vector<std::vector<std::string>> ladder{{"variant", "needs", "here", "what it is"}};
    std::vector<std::vector<std::string>> parameters{{"parameter", "default", "meaning"}};
    for (const ParameterSpec& spec : workload.info.parameters)
      parameters.push_back({spec.name, to_string(spec.default_value), spec.description});
    bool any_skipped = false;
    for (const VariantEntry* variant : variants) {
      const VariantInfo& info = variant->info;
      any_skipped = any_skipped || !why_skipped(info).empty();
      ladder.push_back(
          {info.name, to_string(info.needs), why_skipped(info).empty() ? "runs" : "skipped",
           info.follows.empty() ? info.description : fmt::format("{} ({})", info.description, info.follows)});
      for (const ParameterSpec& spec : info.parameters)
        parameters.push_back({spec.name, to_string(spec.default_value), info.name + ": " + spec.description});
    }
    const bool has_gpu =
        std::ranges::any_of(variants, [](const VariantEntry* one) { return uses_gpu(one->info.needs); });
    for (const ParameterSpec& spec : parameters_of({.needs = has_gpu ? Needs::Gpu : Needs::OneThread}))
      parameters.push_back({spec.name, to_string(spec.default_value),
                            (spec.name == multiprocessors_parameter ? "any GPU variant: " : "any variant: ") +
                                spec.description});
    text_ += fmt::format("## {}: {}\n\n{}\n", workload.name, workload.info.description, format_table(ladder));
    if (any_skipped) text_ += fmt::format("Skipped because {}.\n\n", no_gpu_);
    text_ += format_table(parameters) + '\n';
    text_ += fmt::format("- Stages: {}\n", fmt::join(workload.info.stages, ", "));
    for (const InputSpec& input : workload.info.inputs) {
      text_ += fmt::format("- --input {}=FILE: {}{}\n", input.name, input.description,
                           input.required ? "" : " (optional)");
    }
    for (const FileSpec& input : workload.programs.inputs)
      text_ += fmt::format("- A program reads {{{}}}: {}\n", input.name, input.description);
    for (const DerivedValue& value : workload.programs.derived)
      text_ += fmt::format("- A program may use {{{}}}: {}\n", value.name, value.description);
    for (const FileSpec& output : workload.programs.outputs)
      text_ += fmt::format("- A program writes {{{}}}: {}\n", output.name, output.description);
    text_ += '\n';
  }

  void add_json(const WorkloadEntry& workload, const Variants& variants) {
    Json entry = {{"name", workload.name},
                  {"field", workload.info.field},
                  {"description", workload.info.description},
                  {"stages", workload.info.stages},
                  {"parameters", describe_parameters(workload.info.parameters)},
                  {"sizes", workload.info.sizes},
                  {"inputs", Json::array()},
                  {"program_inputs", describe_files(workload.programs.inputs)},
                  {"outputs", describe_files(workload.programs.outputs)}};
    for (const InputSpec& input : workload.info.inputs) {
      entry["inputs"].push_back(
          {{"name", input.name}, {"description", input.description}, {"required", input.required}});
    }
    for (const VariantEntry* variant : variants) {
      const VariantInfo& info = variant->info;
      entry["variants"].push_back({{"name", info.name},
                                   {"description", info.description},
                                   {"needs", to_string(info.needs)},
                                   {"follows", info.follows},
                                   {"parameters", describe_parameters(info.parameters)},
                                   {"available", why_skipped(info).empty()},
                                   {"reason", why_skipped(info)}});
    }
    document_["workloads"].push_back(entry);
  }

  void add_experiments() {
    std::vector<std::vector<std::string>> rows{{"experiment", "what it reproduces"}};
    for (const Paper& paper : select_papers({})) {
      for (const Experiment& experiment : paper.experiments) {
        if (!matches({paper.field, experiment.name})) continue;
        rows.push_back({experiment.name, experiment.title});
        document_["experiments"].push_back(
            {{"name", experiment.name}, {"field", paper.field}, {"title", experiment.title}});
      }
    }
    if (rows.size() > 1) text_ += "## Experiments\n\n" + format_table(rows);
  }

  std::string pattern_ = "*";
  bool json_ = false;
  std::string no_gpu_;
  std::vector<std::string> known_names_;
  std::string text_;
  Json document_ = {{"workloads", Json::array()}, {"experiments", Json::array()}};
};

}  // namespace

std::unique_ptr<Command> list_command() { return std::make_unique<List>(); }

}  // namespace reprise::cli
