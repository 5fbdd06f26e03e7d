// Reads a paper's file, which docs/paper-files.md describes. claim_file.cpp reads its claims.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/claims/paper_reading.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace paper_file {
namespace {

Texts keys_in(const CheckedJson& object, const char* key) {
  return object.has(key) ? object.at(key).keys() : Texts();
}

Parameters parse_parameters(const CheckedJson& object) {
  Parameters parameters;
  for (const std::string& name : object.keys()) parameters.values[name] = object.at(name).parameter();
  return parameters;
}

DataSheet data_sheet(const CheckedJson& object) {
  object.allow_keys({"name", "source", "processor", "cores", "bytes_per_s", "fp32_flops", "fp64_flops",
                     "link_bytes_per_s"});
  if (word_in(object, "processor", {"cpu", "gpu"}).empty()) object.reject("needs a processor, cpu or gpu");
  const bool is_gpu = object.at("processor").text() == "gpu";
  // A rate that the sheet lacks sets no floor.
  const auto rate = [&](const char* key) -> double {
    return object.has(key) ? object.at(key).positive() : INFINITY;
  };
  return {.name = object.at("name").text(),
          .source = object.at("source").text(),
          .is_gpu = is_gpu,
          .cores = is_gpu ? 1 : count_of(object.at("cores"), most_threads),
          .bytes_per_s = object.at("bytes_per_s").positive(),
          .fp32_flops = rate("fp32_flops"),
          .fp64_flops = rate("fp64_flops"),
          .link_bytes_per_s = rate("link_bytes_per_s")};
}

// Reads one file. What others refer to comes first, so that each name is checked where it stands.
class PaperReader {
 public:
  Paper read(const CheckedJson& file) && {
    file.allow_keys({"field", "citation", "hardware", "name", "subject", "terms", "departures", "data_sheets",
                     "work", "sizes", "cases", "experiments"});
    paper_ = {.field = file.at("field").text(),
              .citation = file.at("citation").text(),
              .hardware = file.at("hardware").text(),
              .name = file.at(file.has("name") ? "name" : "field").text(),
              .subject = text_in(file, "subject")};
    for (const std::string& term : keys_in(file, "terms"))
      paper_.terms.emplace_back(term, file.at("terms").at(term).text());
    for (const CheckedJson& one : elements_in(file, "data_sheets"))
      paper_.data_sheets.push_back(data_sheet(one));
    for (const std::string& name : file.at("sizes").keys()) {
      const CheckedJson size = file.at("sizes").at(name);
      size.allow_keys({"paper", "quick"});
      paper_.sizes[name] = {.paper = parse_parameters(size.at("paper")),
                            .quick = parse_parameters(size.at("quick"))};
    }
    for (const std::string& name : file.at("cases").keys())
      paper_.cases[name] = recipe(file.at("cases").at(name));
    for (const CheckedJson& one : elements_in(file, "work")) paper_.work.push_back(step_work(one));
    for (const std::string& name : keys_in(file, "departures"))
      paper_.departures[name] = departure(file.at("departures").at(name));
    for (const CheckedJson& one : file.at("experiments").elements())
      paper_.experiments.push_back(experiment(one));
    return std::move(paper_);
  }

 private:
  [[nodiscard]] CaseRecipe recipe(const CheckedJson& object) const {
    object.allow_keys(
        {"workload", "variant", "parameters", "replicates", "threads", "ran_on", "otherwise", "program"});
    const double replicates = number_in(object, "replicates").value_or(0);
    if (replicates < 0 || replicates > 100000 || replicates != std::floor(replicates))
      object.reject("needs a whole number of replicates, up to 100000");
    const std::string ran_on = text_in(object, "ran_on");
    if (!ran_on.empty() && std::ranges::count(paper_.data_sheets, ran_on, &DataSheet::name) == 0)
      object.at("ran_on").reject("no data sheet is named '" + ran_on + "'");
    return {.workload = object.at("workload").text(),
            .variant = object.at("variant").text(),
            .parameters = object.has("parameters") ? parse_parameters(object.at("parameters")) : Parameters{},
            .replicates = static_cast<int>(replicates),
            .threads = object.has("threads") ? count_of(object.at("threads"), most_threads) : 0,
            .ran_on = ran_on,
            .otherwise = object.has("otherwise") ? parse_parameters(object.at("otherwise")) : Parameters{},
            .is_program = object.has("program") && object.at("program").boolean()};
  }

  [[nodiscard]] StepWork step_work(const CheckedJson& object) const {
    object.allow_keys({"workload", "steps", "bytes", "operations", "precision", "processor"});
    const std::string workload = object.at("workload").text();
    if (paper_.sizes.empty() ||
        std::ranges::none_of(paper_.cases, [&](const auto& one) { return one.second.workload == workload; }))
      object.at("workload").reject("is not that of any case");
    const auto count = [&](const char* key) -> std::string {
      if (!object.has(key)) return "0";
      checked(
          with_key(object.at(key).text(), paper_.cases.begin()->first + '@' + paper_.sizes.begin()->first),
          object.at(key), paper_);
      return object.at(key).text();
    };
    return {.workload = workload,
            .steps = texts_in(object, "steps"),
            .bytes = count("bytes"),
            .operations = count("operations"),
            .fp64 = word_in(object, "precision", {"fp32", "fp64"}) == "fp64",
            .on_cpu = word_in(object, "processor", {"cpu"}) == "cpu"};
  }

  [[nodiscard]] Departure departure(const CheckedJson& object) const {
    object.allow_keys({"label", "text", "unless"});
    return {.label = object.at("label").text(),
            .text = object.at("text").text(),
            .unless =
                object.has("unless") ? checked(object.at("unless").text(), object.at("unless"), paper_) : ""};
  }

  // A row has one expression, in which $ stands for each column's key, or a list of them.
  [[nodiscard]] Row row(const CheckedJson& object, const Texts& keys) const {
    object.allow_keys({"label", "unit", "published", "measured"});
    const CheckedJson expressions = object.at("measured");
    const Texts published = object.has("published") ? texts_in(object, "published") : Texts(keys.size());
    const Texts measured =
        expressions.is_list() ? texts_in(object, "measured") : Texts(keys.size(), expressions.text());
    if (published.size() != keys.size() || measured.size() != keys.size())
      object.reject(fmt::format("needs {} values, one for each column", keys.size()));
    Row parsed{.label = object.at("label").text(), .unit = unit_in(object)};
    for (std::size_t k = 0; k < keys.size(); ++k) {
      parsed.cells.push_back({.published = published[k], .measured = with_key(measured[k], keys[k])});
      if (!parsed.cells.back().measured.empty()) checked(parsed.cells.back().measured, expressions, paper_);
    }
    return parsed;
  }

  [[nodiscard]] Table table(const CheckedJson& object) const {
    object.allow_keys({"columns", "rows", "chart"});
    Table parsed{.columns = object.at("columns").keys(),
                 .chart = word_in(object, "chart", {"stages", "bars", "dots"})};
    Texts keys;
    for (const std::string& label : parsed.columns) keys.push_back(object.at("columns").at(label).text());
    for (const CheckedJson& one : object.at("rows").elements()) parsed.rows.push_back(row(one, keys));
    return parsed;
  }

  [[nodiscard]] Figure figure(const CheckedJson& object) const {
    static const std::map<std::string, Figure::Kind> kinds{
        {"boxes", Figure::Kind::Boxes}, {"curves", Figure::Kind::Curves}, {"panels", Figure::Kind::Panels}};
    object.allow_keys({"boxes", "curves", "panels", "axis"});
    Texts given = object.keys();
    std::erase(given, "axis");
    if (given.size() != 1 || object.at(given[0]).keys().empty())
      object.reject("needs one of boxes, curves and panels");
    Figure parsed{.kind = kinds.at(given[0]), .axis = text_in(object, "axis")};
    for (const std::string& label : object.at(given[0]).keys()) {
      const CheckedJson source = object.at(given[0]).at(label);
      const std::string text = checked(source.text(), source, paper_);
      try {
        parsed.items.push_back({.label = label, .source = parse_reference(text)});
      } catch (const InputError& error) {
        source.reject(error.what());
      }
    }
    return parsed;
  }

  Experiment experiment(const CheckedJson& object) {
    object.allow_keys({"name", "title", "notes", "table", "figure", "claims", "departures", "errata"});
    Experiment parsed{.name = object.at("name").text(),
                      .title = object.at("title").text(),
                      .notes = texts_in(object, "notes"),
                      .departures = departures_in(object, paper_),
                      .errata = texts_in(object, "errata")};
    if (object.has("table")) parsed.table = table(object.at("table"));
    if (object.has("figure")) parsed.figure = figure(object.at("figure"));
    for (const CheckedJson& one : elements_in(object, "claims"))
      parsed.claims.push_back(read_claim(one, paper_));
    return parsed;
  }

  Paper paper_;
};

}  // namespace
}  // namespace paper_file

Paper parse_paper(const std::string& text, const std::string& source) {
  return paper_file::PaperReader().read(CheckedJson::parse(text, source));
}

}  // namespace reprise
