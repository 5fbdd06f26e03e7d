#include "reports/render/claims_json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "harness/results/json.hpp"
#include "reports/render/claim_text.hpp"
#include "reports/render/data_formats.hpp"

namespace reprise {
namespace {

Json finite_or_null(double value) { return std::isfinite(value) ? Json(value) : Json(); }

Json json_of(const Band& band) {
  return {{"low", finite_or_null(band.low)}, {"high", finite_or_null(band.high)}};
}

Json json_of(Verdict verdict, const Reading& reading) {
  const Estimate measured = reading.measured.value_or(Estimate{.value = NAN, .bounded = false});
  return {{"verdict", to_string(verdict)},
          {"measured", finite_or_null(measured.value)},
          {"low", measured.bounded ? finite_or_null(measured.low) : Json()},
          {"high", measured.bounded ? finite_or_null(measured.high) : Json()},
          {"clock", reading.clock ? Json(to_string(*reading.clock)) : Json()}};
}

Json sweeps_json(const Claim& claim, const Judgement& judgement) {
  Json sweeps = Json::array();
  for (std::size_t s = 0; s < judgement.sweeps.size(); ++s) {
    const Sweep& sweep = claim.sweeps[s];
    Json points = Json::array();
    for (std::size_t k = 0; k < sweep.points.size(); ++k) {
      points.push_back(
          {{"at", sweep.points[k].label}, {"published", json_of(sweep.points[k].expected.claimed)}});
      points.back().update(json_of(judgement.sweeps[s][k].verdict, judgement.sweeps[s][k].reading));
      if (const std::string& missing = judgement.sweeps[s][k].reading.missing; !missing.empty())
        points.back()["reason"] = missing;
    }
    sweeps.push_back(
        {{"over", sweep.over}, {"flips", flips_of(sweep, judgement.sweeps[s])}, {"points", points}});
  }
  return sweeps;
}

Json claim_json(const Reproduction::Judged& one, const Paper& paper, const PaperOutcome& outcome) {
  const auto& [claim, judgement, experiment] = one;
  Json json{{"paper", paper.field}, {"text", claim.text}};
  json.update(json_of(judgement.verdict, judgement.reading));
  Json departures = Json::array();
  for (const Departure& departure : departures_of(claim, paper, outcome))
    departures.push_back(departure.text);
  for (const std::string& caveat : judgement.reading.caveats) departures.push_back(caveat);
  const bool has_test = claim.not_run.empty();
  const std::optional<Band> none = claim.expected.no_effect();
  const std::optional<Test>& other = judgement.other_clock;
  json.update({{"machine", outcome.machine},
               {"experiment", paper.experiments[experiment].name},
               {"kind", to_string(claim.kind)},
               {"meaning", claim.measure.meaning},
               {"unit", claim.measure.unit},
               {"published", has_test ? json_of(claim.expected.claimed) : Json()},
               {"reproduced_within", has_test ? json_of(claim.expected.reproduced()) : Json()},
               {"no_effect_within", none ? json_of(*none) : Json()},
               {"published_ruled_out", is_published_size_ruled_out(claim, judgement)},
               {"other_clock", other ? json_of(other->verdict, other->reading) : Json()},
               {"reason", fmt::to_string(fmt::join(reasons_for(claim, judgement), " "))},
               {"departures", departures},
               {"sweeps", sweeps_json(claim, judgement)}});
  return json;
}

}  // namespace

std::string claims_json(const std::vector<Reproduction>& reproductions,
                        const std::optional<History>& history) {
  Json claims = Json::array();
  std::set<std::string> notes;
  for (const Reproduction& reproduction : reproductions) {
    for (const PaperOutcome& outcome : reproduction.outcomes) {
      if (outcome.quick)
        notes.insert(quick_notice(reproduction.paper, where_is(outcome, reproduction.outcomes)));
      for (const Reproduction::Judged& one : reproduction.judged(outcome))
        claims.push_back(claim_json(one, reproduction.paper, outcome));
    }
  }
  Json document{{"claims", claims}, {"notes", notes}};
  if (history) document["history"] = history_json(*history);
  return to_text(document);
}

}  // namespace reprise
