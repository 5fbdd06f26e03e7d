#include "reports/render/data_formats.hpp"

#include <cmath>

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

Json time_json(const ComparedTime& time) {
  const Estimate ratio = time.ratio.value_or(Estimate{.bounded = false});
  return {{"ratio", time.ratio ? Json(ratio.value) : Json()},
          {"low", ratio.bounded ? Json(ratio.low) : Json()},
          {"high", ratio.bounded ? Json(ratio.high) : Json()},
          {"verdict", to_string(time.verdict)},
          {"seconds", list_of(std::vector{time.seconds[0], time.seconds[1]},
                              [](double seconds) { return seconds > 0 ? Json(seconds) : Json(); })}};
}

Json case_json(const ComparedCase& one) {
  Json entry = id_json(one.id);
  entry.update(time_json(one.times.total));
  entry["threads"] = one.threads;
  entry["explanation"] = one.explanation;
  entry["notes"] = one.notes;
  entry["stages"] = list_of(one.times.stages, [](const ComparedTime& stage) {
    Json own{{"name", stage.name}};
    own.update(time_json(stage));
    return own;
  });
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

Json difference_json(const RecordDifference& difference) {
  return {{"name", difference.name}, {"values", list_of(difference.values, content_json)}};
}

Json run_json(const Machine* run) {
  const Machine::Source& source = run->sources[0];
  return {{"file", source.file.filename().string()},
          {"started", or_null(source.started)},
          {"commit", or_null(source.build.commit)},
          {"failed_cases", std::ranges::count_if(run->cases, &Case::failed)}};
}

Json step_json(const HistoryStep& step) {
  const auto part_json = [](const HistoryStep::Part& part) {
    return Json{{"name", part.name},
                {"ratio", part.ratio()},
                {"seconds", part.seconds},
                {"rests_on_one_run", part.rests_on_one_run}};
  };
  return {{"runs", step.runs},
          {"times", list_of(step.parts, part_json)},
          {"changes", list_of(step.changes, difference_json)},
          {"cause", step.cause}};
}

Json case_history_json(const CaseHistory& one) {
  const CaseKey& key = one.latest().key;
  const auto series_json = [](const TimeHistory& time) {
    return Json{{"name", time.name},
                {"runs", time.runs},
                {"seconds", list_of(time.times, [](const NoisyTime& own) { return own.seconds; })}};
  };
  return {{"workload", key.workload},
          {"variant", key.variant},
          {"parameters", key.parameters},
          {"threads", key.threads},
          {"times", list_of(one.times, series_json)},
          {"steps", list_of(one.steps, step_json)},
          {"ending", one.ending}};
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
  return {{"field", problem.field},           {"workload", problem.workload},
          {"parameters", problem.parameters}, {"counts", problem.counts},
          {"by_rate", problem.is_by_rate},    {"best", list_of(problem.best, best_json)}};
}

Json field_json(const FieldTimes& field) {
  return {
      {"field", field.field}, {"weight", field.weight}, {"seconds", list_of(field.seconds, or_null<double>)}};
}

Json score_json(const MachineScore& score) {
  const auto times = [&](double factor) { return score.score ? Json(*score.score * factor) : Json(); };
  Json shares = Json::object();
  for (std::size_t k = 0; score.score && k < score.shares.size(); ++k)
    shares[to_string(static_cast<NodeLimit>(k))] = score.shares[k];
  return {{"machine", score.machine},
          {"score", or_null(score.score)},
          {"low", times(std::exp(-score.margin))},
          {"high", times(std::exp(score.margin))},
          {"relative", or_null(score.relative)},
          {"shares", shares},
          {"distrust", score.distrust},
          {"failed_cases", score.failed_cases},
          {"lacks", score.lacks}};
}

Json limit_json(const Limit& limit) {
  Json entry{{"workload", limit.workload},
             {"variant", limit.variant},
             {"parameters", limit.parameters},
             {"input_digest", limit.input_digest}};
  for (const auto& [name, input] : limit.inputs) entry["inputs"][name] = input.file;
  if (limit.seed) entry["seed"] = *limit.seed;
  if (!limit.stage.empty()) entry["stage"] = limit.stage;
  if (limit.workload_version) entry["workload_version"] = to_json(Value(*limit.workload_version));
  if (limit.sustain_method) entry["sustain_method"] = to_string(*limit.sustain_method);
  if (limit.clock != Clock::Warm) entry["clock"] = to_string(limit.clock);
  if (limit.check != Scrutiny::Full) entry["check"] = to_string(limit.check);
  for (const Bound& bound : limit.bounds) entry[bound.quantity->key] = bound.value;
  return entry;
}

Json hardware_json(const Hardware& hardware) {
  Json entry = Json::object();
  if (!hardware.gpu_name.empty()) entry["gpu_name"] = hardware.gpu_name;
  if (!hardware.cpu_name.empty()) entry["cpu_name"] = hardware.cpu_name;
  if (hardware.ecc) entry["ecc"] = *hardware.ecc;
  for (const auto& [figure, value] : hardware.least) entry[figure->key] = to_json(Value(value));
  return entry;
}

// Sets KEY, KEY_low and KEY_high.
void put_estimate(Json& entry, const std::string& key, const std::optional<Estimate>& estimate) {
  entry[key] = estimate ? to_json(Value(estimate->value)) : Json();
  entry[key + "_low"] = estimate ? to_json(Value(estimate->low)) : Json();
  entry[key + "_high"] = estimate ? to_json(Value(estimate->high)) : Json();
}

Json offer_json(const Spec& spec, const Offer& offer) {
  Json entry{{"machine", offer.machine}, {"ranked", offer.defects.empty()}, {"defects", offer.defects}};
  put_estimate(entry, "nodes", offer.nodes());
  put_estimate(entry, "load", offer.load);
  put_estimate(entry, "cost", offer.cost());
  entry.update({{"cost_is_complete", offer.load && offer.is_cost_complete()},
                {"watts_for_each_node", offer.known_watts > 0 ? Json(offer.known_watts) : Json()},
                {"power_is_complete", offer.is_power_complete},
                {"deadlines_met", offer.meets_deadlines()},
                {"limited_by", offer.limit ? Json(to_string(*offer.limit)) : Json()},
                {"largest_job", offer.load ? Json(spec.jobs[offer.largest_job].name) : Json()}});
  for (std::size_t k = 0; k < spec.jobs.size(); ++k) {
    const JobRate& rate = offer.rates[k];
    const bool has_rate = rate.measured != nullptr;
    Json job{{"name", spec.jobs[k].name},
             {"variant", has_rate ? Json(rate.measured->key.variant) : Json()},
             {"port", rate.is_port()},
             {"latency_s", or_null(rate.latency_s)},
             {"deadline_met", has_rate && rate.meets_deadline}};
    put_estimate(job, "per_hour", has_rate ? std::optional(rate.per_hour) : std::nullopt);
    entry["jobs"].push_back(job);
  }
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

Json history_json(const History& history) {
  return {{"runs", list_of(history.runs, run_json)}, {"cases", list_of(history.cases, case_history_json)}};
}

std::string render_json(const Comparison& comparison, const GateOutcome& gate,
                        const std::optional<History>& history, const Json& more) {
  const Scores& scores = comparison.scores;
  Json document{{"machines", list_of(comparison.machines, machine_json)},
                {"cases", list_of(comparison.cases, case_json)},
                {"left_out", list_of(comparison.left_out, left_out_json)},
                {"machine_differences", list_of(comparison.machine_differences, difference_json)},
                {"build_differences", list_of(comparison.build_differences, difference_json)},
                {"problems", list_of(scores.problems, problem_json)},
                {"fields", list_of(scores.fields, field_json)},
                {"scores", list_of(scores.machines, score_json)}};
  document["gate"] = {{"passed", gate.failures.empty()},
                      {"percent", or_null(gate.percent)},
                      {"failures", gate.failures},
                      {"caveats", gate.caveats}};
  if (history) document["history"] = history_json(*history);
  document.update(more);
  if (scores.currency) document["currency"] = *scores.currency;
  return to_text(document);
}

Json sizing_json(const Spec& spec, const Sizing& sizing) {
  const Recommendation& outcome = sizing.recommendation;
  return {{"sizing", list_of(sizing.offers, [&](const Offer& offer) { return offer_json(spec, offer); })},
          {"recommendation",
           {{"buy", or_null(outcome.buy)},
            {"flip_price", or_null(outcome.flip_price)},
            {"sentences", outcome.sentences},
            {"caveats", sizing.caveats}}}};
}

std::string render_json(const Spec& spec) {
  return to_text({{"spec", 1},
                  {"every_case_right", spec.every_case_right},
                  {"hardware", hardware_json(spec.hardware)},
                  {"limits", list_of(spec.limits, limit_json)}});
}

std::string render_junit(const std::vector<NodeTests>& nodes) {
  return fill_template("junit.xml", {{"suites", list_of(nodes, suite_values)}});
}

}  // namespace reprise
