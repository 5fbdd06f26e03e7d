#include "reports/accept/sizing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <set>

#include "reports/accept/acceptance.hpp"
#include "reports/accept/recommendation.hpp"

namespace reprise {
namespace {

void add_limit(const Spec& spec, Offer& offer) {
  std::vector<double> parts;
  std::map<NodeLimit, double> by_limit;
  for (std::size_t k = 0; k < spec.jobs.size(); ++k) {
    const JobRate& rate = offer.rates[k];
    parts.push_back(spec.jobs[k].per_hour / rate.per_hour.value);
    if (const auto limit = rate.measured->sustained.value_or(SustainedRun{}).limit)
      by_limit[*limit] += parts.back();
  }

  offer.largest_job = std::ranges::max_element(parts) - parts.begin();
  if (!by_limit.empty())
    offer.limit =
        std::ranges::max_element(by_limit, {}, [](const auto& entry) { return entry.second; })->first;
}

// The counters see the GPUs and perhaps the CPUs, and never the rest of a node, so only the spec can complete
// them.
void add_power(const Spec& spec, const Machine& machine, Offer& offer) {
  const MachinePrice price = offer.price.value_or(MachinePrice{});
  bool are_counters_complete = true;
  for (std::size_t k = 0; k < spec.jobs.size(); ++k) {
    const SustainedRun run = offer.rates[k].measured->sustained.value_or(SustainedRun{});
    const bool has_gpu = !machine.record.gpus.empty() || uses_gpu(offer.rates[k].measured->needs);
    if (run.cpu_j.value_or(0) <= 0 || (has_gpu && run.gpu_j.value_or(0) <= 0)) are_counters_complete = false;
  }
  offer.counted_watts = counted_watts(spec.jobs, offer.rates);
  offer.known_watts = price.watts.value_or(price.other_watts.value_or(0) + offer.counted_watts);
  offer.is_power_complete = price.watts || (price.other_watts && are_counters_complete);
}

Offer size_offer(const Spec& spec, const Machine& machine, const Catalogue& catalogue) {
  Offer offer{.machine = machine.name, .hardware = machine.hardware};
  if (spec.prices) offer.price = spec.prices->find(machine);
  for (const AcceptanceTest& test : test_node(spec, machine, catalogue)) {
    if (!test.miss.empty()) offer.defects.push_back(test.name + ": " + test.miss);
  }
  offer.rates = rates_of(spec.jobs, machine, catalogue, spec.sustain_s.value_or(0));
  if (reasons_to_distrust(spec, machine).empty()) offer.load = load_of(spec.jobs, offer.rates);
  if (!offer.load) return offer;
  add_limit(spec, offer);
  add_power(spec, machine, offer);
  return offer;
}

void add_notes(const std::string& offer, const TenderJob& job, const JobRate& rate,
               std::vector<std::string>& notes) {
  if (rate.measured == nullptr) return;  // The offer's defects say why.
  const Case& one = *rate.measured;
  if (rate.is_port())
    notes.push_back(fmt::format(
        "{} does the job '{}' with a port, {}{}. Its rate is that of one job at a time, and it has done the "
        "workload's own task, without the further steps of a batch command.{}",
        offer, job.name, one.key.variant, one.marks(),
        job.inputs.empty() ? ""
                           : " It was given the job's input in a plain format, so its rate leaves out "
                             "decoding your own files."));
  if (one.sustained && one.sustained->method == SustainMethod::Variant && !job.inputs.empty())
    notes.push_back(
        fmt::format("The rate of the job '{}' on {} is in memory. It leaves out reading the job's files, "
                    "which needs more "
                    "nodes.",
                    job.name, offer));
  if (job.deadline_s && rate.latency_s && rate.meets_deadline &&
      *rate.latency_s * rate.per_hour.value / rate.per_hour.low > *job.deadline_s)
    notes.push_back(
        fmt::format("{} meets the deadline of the job '{}' by less than the noise of its run, so a delivered "
                    "node may miss "
                    "it.",
                    offer, job.name));
  for (const std::string& clause : rate.ports_left_out)
    notes.push_back(fmt::format("For the job '{}' of {}, the port {}.", job.name, offer, clause));
  if (!one.notes.empty())
    notes.push_back(fmt::format("The run of the job '{}' on {} noted this: {}.", job.name, offer,
                                fmt::join(one.notes, "; ")));
}

// Nothing says which of two offers that did different work is the right one.
std::string why_offers_are_unlike(const Spec& spec, const std::vector<Offer>& offers) {
  for (std::size_t k = 0; k < spec.jobs.size(); ++k) {
    std::set<std::string> digests;
    std::set<SustainMethod> methods;
    for (const Offer& offer : offers) {
      const Case* const one = offer.rates[k].measured;
      if (one == nullptr || !offer.defects.empty()) continue;
      digests.insert(one->input_digest);
      if (const auto& run = one->sustained) methods.insert(run->method);
    }
    if (digests.size() > 1)
      return fmt::format(
          "the offers had different inputs for the job '{}'. Give it an input_digest in the spec",
          spec.jobs[k].name);
    if (methods.size() > 1)
      return fmt::format(
          "only some offers did the job '{}' from files to files. Have the others run it again",
          spec.jobs[k].name);
  }
  return "";
}

}  // namespace

std::optional<Estimate> Offer::nodes() const {
  if (!load) return std::nullopt;
  return Estimate{
      .value = whole_nodes(load->value), .low = whole_nodes(load->low), .high = whole_nodes(load->high)};
}

std::optional<Estimate> Offer::cost() const {
  const std::optional<Estimate> count = nodes();
  if (!count || !price) return std::nullopt;
  const double each = price->price + known_watts * price->lifetime_cost_of_a_watt();
  return Estimate{.value = each * count->value, .low = each * count->low, .high = each * count->high};
}

bool Offer::meets_deadlines() const {
  return std::ranges::all_of(
      rates, [](const JobRate& rate) { return rate.measured != nullptr && rate.meets_deadline; });
}

bool Offer::has_port() const { return std::ranges::any_of(rates, &JobRate::is_port); }

Sizing size_offers(const Spec& spec, const std::vector<Machine>& machines, const Catalogue& catalogue) {
  Sizing sizing;
  for (const Machine& machine : machines) sizing.offers.push_back(size_offer(spec, machine, catalogue));
  if (spec.prices) spec.prices->require_own_prices(machines);
  sizing.recommendation = recommend(sizing.offers, spec.prices ? spec.prices->currency_or("") : "");
  if (const std::string reason = why_offers_are_unlike(spec, sizing.offers); !reason.empty())
    sizing.recommendation = {.sentences = {"No choice can be made yet, because " + reason + '.'}};
  if (const auto absent = spec.prices ? spec.prices->without_result(machines) : std::vector<std::string>();
      !absent.empty())
    sizing.recommendation.sentences.push_back(
        fmt::format("There is a price for {}, but no result, so check that no offer was left out.",
                    fmt::join(absent, " and for ")));
  for (const Offer& offer : sizing.offers) {
    for (std::size_t k = 0; k < spec.jobs.size(); ++k)
      add_notes(offer.machine, spec.jobs[k], offer.rates[k], sizing.caveats);
  }
  return sizing;
}

}  // namespace reprise
