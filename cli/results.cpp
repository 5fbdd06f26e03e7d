#include "cli/results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/common.hpp"
#include "reports/common/one_line.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

const WorkloadEntry* find_workload(const std::string& name) {
  static const auto all = registry().workloads();
  const auto found = std::ranges::find(all, name, &WorkloadEntry::name);
  return found != all.end() ? *found : nullptr;
}

std::vector<ParameterSpec> variant_parameters(const CaseKey& key) {
  if (find_workload(key.workload) == nullptr) return {};
  for (const VariantEntry* variant : registry().variants(key.workload)) {
    if (variant->info.name == key.variant) return parameters_of(variant->info);
  }
  return {};
}

}  // namespace

Catalogue make_catalogue() {
  return {.field_of =
              [](const std::string& workload) {
                const WorkloadEntry* const entry = find_workload(workload);
                return entry != nullptr ? entry->info.field : workload;
              },
          .problem_parameters =
              [](const CaseKey& key) {
                Parameters parameters = key.parameters;
                for (const ParameterSpec& spec : variant_parameters(key)) parameters.values.erase(spec.name);
                return parameters;
              },
          .with_defaults =
              [](const CaseKey& key) {
                std::vector<ParameterSpec> specs = variant_parameters(key);
                if (const WorkloadEntry* const entry = find_workload(key.workload))
                  specs.insert(specs.end(), entry->info.parameters.begin(), entry->info.parameters.end());
                Parameters parameters = key.parameters;
                for (const ParameterSpec& spec : specs) {
                  const auto [given, is_new] = parameters.values.emplace(spec.name, spec.default_value);
                  if (!is_new) given->second = spec.parse(to_string(given->second));
                }
                return parameters;
              }};
}

void warn_of_contradictions(const std::vector<Machine>& machines) {
  for (const Machine& machine : machines) {
    if (!machine.contradictions.empty()) say(on_one_line(machine.warning()));
  }
}

void ComparisonOptions::add_to(std::vector<Option>& options) {
  options.insert(
      options.end(),
      {{"--weight", &weights_, "FIELD=W or WORKLOAD=W: its weight in the score; may be repeated (1 each)"},
       {"--prices", &prices_, "A JSON file of prices, lifetimes and the cost of power"}});
}

ComparisonSettings ComparisonOptions::settings() const {
  ComparisonSettings settings;
  for (const std::string& list : weights_) {
    for (const std::string& weight : split(list, ",")) {
      auto [name, text] = split_assignment("--weight", weight);
      std::ranges::replace(name, '_', '-');
      const double value = parse_number(text).value_or(-1);
      if (value < 0 || value > 1e9)
        throw InputError(fmt::format("--weight {} is '{}', but must be a number from 0 to 1e9", name, text));
      if (!settings.weights.emplace(name, value).second)
        throw InputError("--weight " + name + " is given twice");
    }
  }
  if (!prices_.empty()) settings.prices.emplace(prices_);
  return settings;
}

void DocumentOutput::add_to(std::vector<Option>& options, const std::string& out_help) {
  options.insert(
      options.end(),
      {{"--format", &format_,
        "html, markdown, csv or latex (by the ending of --out); or samples, a CSV of every sample and stage"},
       {"--out", &out_, out_help}});
}

void DocumentOutput::prepare(Outputs& outputs, const std::string& default_format) {
  static const std::map<std::string, std::string (*)(const Document&)> formats{
      {"html", render_html}, {"htm", render_html},    {"markdown", render_markdown}, {"md", render_markdown},
      {"csv", render_csv},   {"latex", render_latex}, {"tex", render_latex},         {"samples", nullptr}};
  const std::string ending = lower_case(Path(out_).extension()).erase(0, 1);
  if (format_.empty() && !formats.contains(ending) && !ending.empty() && ending != "txt")
    throw InputError("--out " + out_ + ": end it in .html, .md, .csv or .tex, or give --format");
  if (format_.empty()) format_ = formats.contains(ending) ? ending : default_format;
  if (!formats.contains(lower_case(format_)))
    throw InputError("--format is '" + format_ + "', but must be html, markdown, csv, latex or samples");
  render_ = formats.at(lower_case(format_));
  if (!out_.empty()) claim_report(outputs, out_);
}

void DocumentOutput::deliver(const Document& document) const { deliver(render_(document)); }

void DocumentOutput::deliver(const std::string& text) const {
  if (out_.empty()) {
    fmt::print("{}", text);
    return;
  }
  write_text_file(out_, render_ == render_markdown ? "<!-- reprise report -->\n\n" + text : text);
  say("Written to " + out_);
}

void claim_report(Outputs& outputs, const Path& path) {
  outputs.claim(path, "a report of this program", [](const Path& file) {
    return starts_like(
        file,
        "<title>reprise report</title>|<!-- reprise report -->|% reprise report|section,table,line,row,|"
        "^workload,variant,stage,sample,");
  });
}

}  // namespace reprise::cli
