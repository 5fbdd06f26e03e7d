// Reads a claim of a paper's file, which docs/paper-files.md describes.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/claims/paper_reading.hpp"
#include "support/suggestion.hpp"

namespace reprise::paper_file {
namespace {

constexpr std::size_t most_points = 100;

// Reads one of an enumeration's `values`, by its name.
template <class Values>
auto named(const CheckedJson& place, const Values& values) {
  Texts names;
  for (const auto value : values) {
    names.push_back(to_string(value));
    if (names.back() == place.text()) return value;
  }
  place.reject("cannot be '" + place.text() + "'" + choices(place.text(), names));
}

Band limits_in(const CheckedJson& object) {
  const Band limits{number_in(object, "at_least").value_or(-INFINITY),
                    number_in(object, "at_most").value_or(INFINITY)};
  if (limits.low > limits.high) object.reject("has at_least above at_most");
  return limits;
}

bool flag_in(const CheckedJson& object, const char* key) {
  return object.has(key) && object.at(key).boolean();
}

bool has_limits(const CheckedJson& object) { return object.has("at_least") || object.has("at_most"); }

Band figure_of(const CheckedJson& published) {
  if (!published.is_list()) return {published.number(), published.number()};
  const std::vector<CheckedJson> ends = published.elements();
  if (ends.size() != 2 || ends[0].number() > ends[1].number())
    published.reject("must be a number, or a list of the least and the greatest");
  return {ends[0].number(), ends[1].number()};
}

Expectation expectation_in(const CheckedJson& object, const std::string& unit) {
  const bool is_figure = object.has("published");
  if (is_figure == has_limits(object)) object.reject("needs either published, or at_least or at_most");
  if (object.has("tolerance") && !is_figure)
    object.at("tolerance").reject("is for a published figure; at_least and at_most are exact");
  if (is_figure && unit == "%" && !object.has("neutral"))
    object.reject("needs neutral, the value that would mean no effect; for a gain or a saving that is 0");
  const Expectation expected{
      .claimed = is_figure ? figure_of(object.at("published")) : limits_in(object),
      .is_figure = is_figure,
      .neutral = unit == "x" && !object.has("neutral") ? 1 : number_in(object, "neutral"),
      .tolerance = object.has("tolerance") ? std::optional(object.at("tolerance").positive()) : std::nullopt,
      .least_difference = unit == "%" ? 0.05 : 0};
  if (expected.tolerance && expected.direction() != 0 &&
      expected.reproduced().holds(Estimate::exact(expected.neutral.value_or(0))))
    object.at("tolerance").reject("is so wide that no effect would reproduce the claim; 0.1 means 10%");
  return expected;
}

Measure measure_in(const CheckedJson& object, const Paper& paper) {
  return {.expression = checked(object.at("measure").text(), object.at("measure"), paper),
          .meaning = object.at("meaning").text(),
          .unit = unit_in(object)};
}

Condition condition_of(const CheckedJson& object, const Paper& paper, Texts more_keys = {}) {
  more_keys.insert(more_keys.end(), {"text", "measure", "meaning", "unit", "at_least", "at_most"});
  object.allow_keys(more_keys);
  if (!has_limits(object)) object.reject("needs at_least or at_most");
  return {
      .text = object.at("text").text(), .measure = measure_in(object, paper), .limits = limits_in(object)};
}

Cause cause_of(const CheckedJson& object, const Paper& paper) {
  Cause cause{.test = condition_of(object, paper, {"explains"})};
  for (const CheckedJson& verdict : object.at("explains").elements())
    cause.explains.push_back(named(verdict, all_verdicts));
  return cause;
}

// Gives the point a copy of each of the sweep's cases, with the setting at `value`.
void apply_setting(Sweep::Point& point, const CheckedJson& sweep, const CheckedJson& value, Paper& paper) {
  const std::string setting = sweep.at("set").text();
  for (const CheckedJson& place : sweep.at("cases").elements()) {
    const std::string name = place.text();
    if (!paper.cases.contains(name)) place.reject("no case is named '" + name + "'");
    CaseRecipe recipe = paper.cases.at(name);
    if (setting == "threads") {
      recipe.threads = count_of(value, most_threads);
      recipe.exact_threads = true;
    } else {
      recipe.parameters.values[setting] = value.parameter();
    }
    std::string copy = fmt::format("{}.{}", name, paper.cases.size());
    while (!paper.cases.emplace(copy, recipe).second) copy += '_';
    const std::string renamed = with_case_renamed(point.expression, name, copy);
    if (renamed == point.expression) place.reject("the sweep's measure does not use the case '" + name + "'");
    point.expression = renamed;
    if (std::optional<Condition>& premise = point.premise; premise)
      premise->measure.expression = with_case_renamed(premise->measure.expression, name, copy);
  }
}

Sweep sweep_of(const CheckedJson& object, const Claim& claim, Paper& paper) {
  object.allow_keys(object.has("points") ? Texts{"over", "measure", "published", "points", "ambiguous"}
                                         : Texts{"over", "measure", "published", "set", "cases", "values"});
  Sweep sweep{.over = object.at("over").text(), .ambiguous = flag_in(object, "ambiguous")};
  const std::string measure = text_in(object, "measure");
  const auto add = [&](const std::string& label, const std::string& expression, const CheckedJson& place) {
    if (sweep.points.size() == most_points) object.reject(fmt::format("has over {} points", most_points));
    sweep.points.push_back({.label = label,
                            .expression = checked(expression, place, paper),
                            .expected = claim.expected,
                            .premise = claim.premise});
  };
  if (object.has("points")) {
    for (const std::string& label : object.at("points").keys()) {
      const CheckedJson key = object.at("points").at(label);
      add(label, with_key(measure.empty() ? "$" : measure, key.text()), key);
    }
  } else {
    for (const CheckedJson& value : object.at("values").elements()) {
      add(to_string(value.parameter()), measure.empty() ? claim.measure.expression : measure, object);
      apply_setting(sweep.points.back(), object, value, paper);
    }
  }
  if (sweep.points.empty()) object.reject("has no points");
  if (!object.has("published")) return sweep;
  const std::vector<CheckedJson> figures = object.at("published").elements();
  if (figures.size() != sweep.points.size()) object.at("published").reject("needs one figure for each point");
  for (std::size_t k = 0; k < figures.size(); ++k) {
    sweep.points[k].expected.claimed = figure_of(figures[k]);
    sweep.points[k].expected.is_figure = true;
  }
  return sweep;
}

}  // namespace

Claim read_claim(const CheckedJson& object, Paper& paper) {
  object.allow_keys(object.has("not_run")
                        ? Texts{"text", "kind", "not_run"}
                        : Texts{"text", "kind", "headline", "in_words", "measure", "meaning", "unit",
                                "published", "tolerance", "at_least", "at_most", "neutral", "premise",
                                "causes", "sweeps", "departures"});
  Claim claim{.text = object.at("text").text(), .not_run = text_in(object, "not_run")};
  if (object.has("kind")) claim.kind = named(object.at("kind"), Claim::kinds);
  if (object.has("not_run")) {
    if (claim.not_run.empty()) object.at("not_run").reject("needs the reason");
    return claim;
  }
  claim.headline = flag_in(object, "headline");
  claim.in_words = flag_in(object, "in_words");
  claim.measure = measure_in(object, paper);
  claim.expected = expectation_in(object, claim.measure.unit);
  claim.departures = departures_in(object, paper);
  if (object.has("premise")) claim.premise = condition_of(object.at("premise"), paper);
  for (const CheckedJson& cause : elements_in(object, "causes"))
    claim.causes.push_back(cause_of(cause, paper));
  for (const CheckedJson& sweep : elements_in(object, "sweeps"))
    claim.sweeps.push_back(sweep_of(sweep, claim, paper));
  return claim;
}

}  // namespace reprise::paper_file
