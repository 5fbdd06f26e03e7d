#include "reports/render/data_formats.hpp"

#include "harness/results/json.hpp"
#include "reports/render/templates.hpp"

namespace reprise {
namespace {

template <class Item, class Convert>
Json list_of(const std::vector<Item>& items, Convert convert) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

Json machine_json(const ComparedMachine& machine) {
  return {{"name", machine.name},
          {"file", machine.file.string()},
          {"hardware", machine.hardware},
          {"unsteady", machine.noisy_processors}};
}

Json id_json(const CaseOnMachine& id) {
  Json entry{{"workload", id.workload},
             {"variant", id.variant},
             {"parameters", id.parameters},
             {"machine", id.machine}};
  if (const auto& program = id.program)
    entry["program"] = {{"clock", to_string(program->clock)}, {"check", to_string(program->check)}};
  return entry;
}

Json case_json(const ComparedCase& one) {
  Json entry = id_json(one.id);
  entry["ratio"] = one.ratio.value;
  entry["low"] = one.ratio.bounded ? Json(one.ratio.low) : Json();
  entry["high"] = one.ratio.bounded ? Json(one.ratio.high) : Json();
  entry["verdict"] = to_string(one.verdict);
  entry["seconds"] = one.seconds;
  entry["threads"] = one.threads;
  return entry;
}

Json left_out_json(const LeftOutCase& one) {
  Json entry = id_json(one.id);
  entry["reason"] = one.reason;
  return entry;
}

Json content_json(const Property::Content& content) {
  if (const auto* const text = std::get_if<std::string>(&content)) return *text;
  if (const auto* const flag = std::get_if<bool>(&content)) return *flag;
  if (const auto* const number = std::get_if<double>(&content)) return to_json(Value(*number));
  return {};
}

Json difference_json(const BuildDifference& difference) {
  return {{"name", difference.name}, {"values", list_of(difference.values, content_json)}};
}

Json best_json(const std::optional<BestTime>& best) {
  if (!best) return {};
  const Economy& economy = best->economy;
  Json figures{{"variant", economy.variant},
               {"jobs_per_hour", economy.jobs_per_hour},
               {"whole_node", economy.node.has_value()},
               {"comparable", economy.is_comparable},
               {"gpu_j", or_null(economy.gpu_j)},
               {"cpu_j", or_null(economy.cpu_j)},
               {"wh_per_thousand", or_null(economy.wh_per_thousand)}};
  if (const auto& node = economy.node) {
    figures["method"] = to_string(node->method);
    figures["jobs_in_flight"] = or_null(node->jobs_in_flight);
    figures["latency_median_s"] = or_null(node->latency_median_s);
    figures["latency_p99_s"] = or_null(node->latency_p99_s);
    figures["limit"] = node->limit ? Json(to_string(*node->limit)) : Json();
  }
  if (const auto& cost = economy.cost_per_thousand) {
    figures["cost_per_thousand"] = cost->total;
    figures["cost_includes_power"] = cost->includes_power;
  }
  return {{"variant", best->variant}, {"seconds", best->seconds}, {"economy", figures}};
}

Json problem_json(const ProblemTimes& problem) {
  return {{"field", problem.field},
          {"workload", problem.workload},
          {"parameters", problem.parameters},
          {"best", list_of(problem.best, best_json)}};
}

Json field_json(const FieldTimes& field) {
  return {
      {"field", field.field}, {"weight", field.weight}, {"seconds", list_of(field.seconds, or_null<double>)}};
}

Json score_json(const MachineScore& score) {
  return {{"machine", score.machine},
          {"score", or_null(score.score)},
          {"relative", or_null(score.relative)},
          {"failed_cases", score.failed_cases},
          {"lacks", score.lacks}};
}

Json limit_json(const Limit& limit) {
  Json entry{{"workload", limit.workload},
             {"variant", limit.variant},
             {"parameters", limit.parameters},
             {"input_digest", limit.input_digest}};
  if (limit.workload_version) entry["workload_version"] = to_json(Value(*limit.workload_version));
  if (limit.sustain_method) entry["sustain_method"] = to_string(*limit.sustain_method);
  if (limit.clock != Clock::Warm) entry["clock"] = to_string(limit.clock);
  if (limit.check != Scrutiny::Full) entry["check"] = to_string(limit.check);
  for (const Bound& bound : limit.bounds) entry[bound.quantity->key] = bound.value;
  return entry;
}

Json suite_values(const NodeTests& node) {
  const auto test_values = [](const AcceptanceTest& test) {
    return Json{{"name", test.name}, {"miss", test.miss}};
  };
  return {{"node", node.node},
          {"tests", node.tests.size()},
          {"failures",
           std::ranges::count_if(node.tests, [](const AcceptanceTest& test) { return !test.miss.empty(); })},
          {"cases", list_of(node.tests, test_values)}};
}

}  // namespace

std::string render_json(const Comparison& comparison) {
  const Scores& scores = comparison.scores;
  Json document{{"machines", list_of(comparison.machines, machine_json)},
                {"cases", list_of(comparison.cases, case_json)},
                {"left_out", list_of(comparison.left_out, left_out_json)},
                {"build_differences", list_of(comparison.build_differences, difference_json)},
                {"problems", list_of(scores.problems, problem_json)},
                {"fields", list_of(scores.fields, field_json)},
                {"scores", list_of(scores.machines, score_json)}};
  if (scores.currency) document["currency"] = *scores.currency;
  return to_text(document);
}

std::string render_json(const Spec& spec) {
  return to_text({{"spec", 1},
                  {"every_case_right", spec.every_case_right},
                  {"limits", list_of(spec.limits, limit_json)}});
}

std::string render_junit(const std::vector<NodeTests>& nodes) {
  return fill_template("junit.xml", {{"suites", list_of(nodes, suite_values)}});
}

}  // namespace reprise
