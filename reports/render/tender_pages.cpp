#include "reports/render/tender_pages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reports/accept/recommendation.hpp"
#include "support/privacy.hpp"

namespace reprise {
namespace {

Entry cost_entry(const Offer& offer, const std::string& currency) {
  const std::optional<Estimate> cost = offer.cost();
  if (!cost || !offer.price) return offer.price ? "" : "no price";
  Entry entry = Entry::of(*cost, "");
  entry.text = (offer.is_cost_complete() ? "" : "at least ") + format_money(cost->value, currency);
  entry.detail =
      fmt::format("over {}, at {} a node and {:g} a kWh", format_years(offer.price->lifetime_years),
                  format_money(offer.price->price, ""), offer.price->price_per_kwh);
  if (offer.price->utilisation < 1)
    entry.detail += fmt::format(", at work for {:g}% of the time", 100 * offer.price->utilisation);
  if (cost->low < cost->high)
    entry.detail += fmt::format("; {} to {}", format_money(cost->low, ""), format_money(cost->high, ""));
  return entry;
}

Entry power_entry(const Offer& offer) {
  const std::optional<Estimate> nodes = offer.nodes();
  if (!nodes) return {};
  if (offer.known_watts <= 0) return "not measured";
  Entry entry = Entry::of(offer.known_watts * nodes->value / 1e3, "");
  entry.text = fmt::format("{}{} kW", offer.is_power_complete ? "" : "at least ", entry.text);
  return entry;
}

Grid offers_table(const Spec& spec, const Sizing& sizing) {
  Grid grid{{"Offer", "Ranked", "Nodes", "Deadlines", "Power", "Cost over the lifetime", "Limited by"}};
  for (const Offer& offer : sizing.offers) {
    const std::optional<Estimate> nodes = offer.nodes();
    grid.push_back({offer.machine + (offer.has_port() ? " (port)" : ""),
                    offer.defects.empty() ? Entry("yes", Tone::Good) : Entry("no", Tone::Bad)});
    grid.back()[0].detail = offer.hardware;
    if (!nodes) continue;
    Entry limit = offer.limit ? describe(*offer.limit) : "not measured";
    limit.detail = "the largest job is " + spec.jobs[offer.largest_job].name;
    grid.back().insert(
        grid.back().end(),
        {Entry::of(*nodes, ""),
         offer.meets_deadlines() ? Entry("met", Tone::Good) : Entry("missed", Tone::Bad), power_entry(offer),
         cost_entry(offer, spec.prices ? spec.prices->currency_or("") : ""), limit});
  }
  return grid;
}

Grid rates_table(const Spec& spec, const Sizing& sizing) {
  Grid grid{{"Job", "Offer", "Variant", "Jobs an hour on a node", "Nodes kept busy", "In flight", "Latency",
             "Limited by"}};
  for (std::size_t k = 0; k < spec.jobs.size(); ++k) {
    for (const Offer& offer : sizing.offers) {
      const JobRate& rate = offer.rates[k];
      grid.push_back({spec.jobs[k].name, offer.machine, "none"});
      if (rate.measured == nullptr || !offer.load) continue;
      const std::optional<NodeLimit> limit = rate.measured->sustained.value_or(SustainedRun{}).limit;
      Entry latency = Entry::of(rate.latency_s, "s", "not measured");
      if (!rate.meets_deadline) latency.tone = Tone::Bad;
      grid.back().back() = rate.measured->key.variant + (rate.is_port() ? " (port)" : "");
      grid.back().insert(
          grid.back().end(),
          {Entry::of(rate.per_hour, ""), Entry::of(spec.jobs[k].per_hour / rate.per_hour.value, ""),
           std::to_string(rate.measured->sustained.value_or(SustainedRun{}).jobs_in_flight.value_or(1)),
           latency, limit ? describe(*limit) : "not measured"});
    }
  }
  return grid;
}

// For a job or a limit.
template <class Problem>
Entry input_entry(const Problem& problem, std::uint64_t seed, const Path& folder) {
  std::vector<std::string> files;
  files.reserve(problem.inputs.size());
  for (const auto& [name, input] : problem.inputs) {
    // A path that leaves the spec's folder could show who or where its user is.
    const std::string within = Path(input.file).lexically_relative(folder);
    files.push_back(name + ": " +
                    (within.empty() || within.starts_with("..") ? base_name(input.file) : within));
  }
  Entry input = !files.empty()         ? fmt::to_string(fmt::join(files, ", "))
                : seed == seed_of_jobs ? "generated"
                                       : fmt::format("generated with the seed {}", seed);
  if (!problem.input_digest.empty()) input.detail = "digest " + problem.input_digest;
  return input;
}

// A figure of the contract is not rounded.
Entry in_full(double value, const std::string& unit) {
  Entry entry = Entry::of(value, unit);
  entry.text = fmt::format("{}{}{}", value, unit.empty() ? "" : " ", unit);
  return entry;
}

Grid jobs_table(const Spec& spec) {
  Grid grid{{"Job", "Workload", "Parameters", "Input", "One job is", "Jobs an hour", "Deadline"}};
  for (const TenderJob& job : spec.jobs) {
    grid.push_back({job.name, job.workload,
                    job.parameters.values.empty() ? "the defaults" : to_string(job.parameters),
                    input_entry(job, seed_of_jobs, spec.folder), job.one_job, in_full(job.per_hour, ""),
                    job.deadline_s ? in_full(*job.deadline_s, "s") : "none"});
  }
  return grid;
}

Grid limits_table(const Spec& spec) {
  Grid grid{{"Case", "Input", "Stage", "Bounds"}};
  for (const Limit& limit : spec.limits) {
    std::vector<std::string> bounds;
    bounds.reserve(limit.bounds.size());
    for (const auto& [quantity, value] : limit.bounds)
      bounds.push_back(fmt::format("{} {:.8g}", quantity->key, value));
    grid.push_back({describe_case(limit.workload, limit.variant, limit.parameters),
                    input_entry(limit, limit.seed.value_or(seed_of_jobs), spec.folder), limit.stage,
                    bounds.empty() ? "it must pass" : fmt::to_string(fmt::join(bounds, ", "))});
  }
  return grid;
}

std::vector<std::string> rules_of(const Spec& spec) {
  std::vector<std::string> rules{
      spec.commit.empty()
          ? "Build reprise from an unmodified checkout."
          : fmt::format("Build reprise from an unmodified checkout of commit {}.", spec.commit)};
  rules.emplace_back(
      "Run it on one whole node of the kind that you offer, with nothing else running. Point TMPDIR at the "
      "storage that you offer.");
  const auto has_files = [](const auto& problem) { return !problem.inputs.empty(); };
  if (std::ranges::any_of(spec.jobs, has_files) || std::ranges::any_of(spec.limits, has_files))
    rules.emplace_back(
        "Keep the input files where the spec names them, which is relative to its own folder.");
  rules.push_back(fmt::format(
      "Each job fills the node for {:g} s. A shorter run {}. Let the run finish; --resume finishes one that "
      "was stopped.",
      spec.sustain_s.value_or(usual_sustain_s), spec.sustain_s ? "does not count" : "gets a wider interval"));
  rules.emplace_back(
      "Do not change the spec, the jobs' files or the result. A result whose figures contradict each other "
      "is not ranked.");
  rules.emplace_back(
      "You may add your own code for a job with --program. It is verified like ours, and is marked as a "
      "port. It is timed one job at a time and not under sustained load, and its slowest run must meet the "
      "deadline. You must deliver it with the nodes, for the rerun.");
  if (spec.every_case_right) rules.emplace_back("Every case that runs must compute the right answer.");
  for (const TenderJob& job : spec.jobs) {
    if (job.check != Scrutiny::Full)
      rules.push_back(fmt::format("A port of the job '{}' may have the looser check '{}'.", job.name,
                                  to_string(job.check)));
  }
  return rules;
}

}  // namespace

Document tender_annex(const Spec& spec, const std::string& file_name) {
  Document document;
  document.heading(1, "Annex: the benchmark");
  document.paragraph(
      "Offers are judged by the buyer's own jobs, as the program reprise measures them. It verifies every "
      "answer, and finds how "
      "many jobs an hour one node does when it is full.");
  document.heading(2, "The jobs");
  document.paragraph(
      "The system must do all of these together. A deadline is for 99% of the jobs under sustained load, "
      "from "
      "start to end. If a full node misses it, the run keeps fewer jobs in flight, and that rate counts.");
  document.table(jobs_table(spec));
  document.list("Each node must also have this hardware:", spec.hardware.demands());
  if (!spec.limits.empty()) document.table(limits_table(spec), "Each node must also meet these limits");
  document.heading(2, "What to run");
  document.command(
      {"reprise", "run", "--spec", file_name, "--label", "YOUR-OFFER", "--out", "YOUR-OFFER.json"});
  document.paragraph(
      "Send that file, with the price of one node, the watts that it draws at full load, and the years for "
      "which you support it.");
  document.list("The rules:", rules_of(spec));
  document.heading(2, "How offers are judged");
  document.list(
      "",
      {"An offer is ranked only if it has a rate for every job, meets every deadline, and keeps to "
       "all of the above.",
       "Each job's required rate is divided by the rate of one node. The sum over the jobs, rounded up, is "
       "the number of nodes.",
       "The cost is that of buying those nodes and powering them, for each year of their lifetime.",
       "The cheapest offer is recommended if its interval lies below those of all others. "
       "Otherwise they count as equal."});
  document.heading(2, "On delivery");
  document.paragraph(
      "Only a rerun proves a result. The buyer runs the same command on every delivered node, without "
      "--label, "
      "so that each result has its host's name. Each node must have the offered hardware, keep to the "
      "offered watts, and reach the offered rate for each "
      "job, less the noise of the two runs, which is from 7% to 20%. It must still be near that rate at the "
      "end of its run. There must be as many nodes as the "
      "offered rates call for, unless fewer are fast enough for all the jobs.");
  document.command(
      {"reprise", "accept", file_name, "delivery", "--offer", "YOUR-OFFER.json", "--nodes", "nodes.txt"});
  return document;
}

void add_recommendation(Document& document, const Spec& spec, const Sizing& sizing) {
  const Recommendation& outcome = sizing.recommendation;
  document.paragraph(fmt::to_string(fmt::join(outcome.sentences, " ")),
                     outcome.buy ? Tone::Good : Tone::Open);
  document.table(offers_table(spec, sizing));
  for (const Offer& offer : sizing.offers) document.list(offer.machine + " is not ranked:", offer.defects);
  document.list("", sizing.caveats);
  document.paragraph(
      "These figures are the vendors' own. Each result was checked for contradictions, but only a rerun on "
      "delivery proves it.");
  document.heading(2, "The jobs");
  document.table(jobs_table(spec));
  document.table(rates_table(spec, sizing));
}

}  // namespace reprise
