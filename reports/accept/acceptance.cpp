#include "reports/accept/acceptance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>

#include "harness/results/sweeps.hpp"
#include "reports/accept/node_list.hpp"
#include "reports/compare/ratio.hpp"
#include "reprise/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

bool has_input_of(const Limit& limit, const Case& one) {
  if (!limit.input_digest.empty()) return limit.input_digest == one.input_digest;
  if (limit.seed && *limit.seed != one.key.seed) return false;
  return std::ranges::all_of(
      limit.inputs, [&](const auto& input) { return read_as_input(one.key, input.first, input.second); });
}

// Finds the cases that a limit is for. The limits of a sweep name the same parameters, and so share one
// index.
class CasesOfLimits {
 public:
  explicit CasesOfLimits(const Machine& machine) {
    const Sweeps sweeps(machine.cases);
    for (const Case& one : machine.cases) {
      if (!sweeps.has_more_threads(one.key)) by_variant_[{one.key.workload, one.key.variant}].push_back(&one);
    }
  }

  std::vector<const Case*> of(const Limit& limit) {
    Words names{limit.workload, limit.variant};
    for (const auto& [name, value] : limit.parameters.values) names.push_back(name);
    const auto [index, is_new] = indexes_.try_emplace(names);
    if (is_new) {
      for (const Case* one : by_variant_[{limit.workload, limit.variant}]) {
        if (!one->key.multiprocessors() || limit.parameters.values.contains(multiprocessors_parameter))
          index->second[values_named_by(limit, one->key.parameters)].push_back(one);
      }
    }
    std::vector<const Case*> cases = index->second[values_named_by(limit, limit.parameters)];
    // A run that kept to a deadline stands for the full node only if there is no other.
    if (const auto has_deadline = [](const Case* one) { return one->key.deadline_s().has_value(); };
        !std::ranges::all_of(cases, has_deadline))
      std::erase_if(cases, has_deadline);
    // If none has the limit's input, the miss says so of each.
    if (const auto has_input = [&](const Case* one) { return has_input_of(limit, *one); };
        std::ranges::any_of(cases, has_input))
      std::erase_if(cases, std::not_fn(has_input));
    return cases;
  }

 private:
  using Words = std::vector<std::string>;

  static Words values_named_by(const Limit& limit, const Parameters& parameters) {
    Words values;
    for (const auto& [name, value] : limit.parameters.values) {
      if (parameters.values.contains(name)) values.push_back(lower_case(parameters.text(name)));
    }
    return values;
  }

  std::map<Words, std::vector<const Case*>> by_variant_;
  std::map<Words, std::map<Words, std::vector<const Case*>>>
      indexes_;  // By the names, and then by their values.
};

std::vector<std::string> misses_of(const Limit& limit, const Case& one) {
  if (one.status != Status::Passed) return {to_string(one.status) + ": " + one.reason};
  if (!limit.input_digest.empty() && limit.input_digest != one.input_digest)
    return {fmt::format("its input is {}, and the spec's {}", one.input_digest, limit.input_digest)};
  if (!has_input_of(limit, one)) return {"it did not have the spec's files or seed"};
  if (limit.workload_version && *limit.workload_version != one.workload_version)
    return {fmt::format("its workload is version {}, and the spec's {}", one.workload_version,
                        *limit.workload_version)};
  if (limit.clock != one.clock())
    return {fmt::format("its time is on the {} clock, and the spec's clock is {}", to_string(one.clock()),
                        to_string(limit.clock))};
  if (one.scrutiny() > limit.check)
    return {fmt::format("its check is '{}', which is looser than the spec's '{}'", to_string(one.scrutiny()),
                        to_string(limit.check))};
  if (limit.sustain_method && one.sustained && *limit.sustain_method != one.sustained->method)
    return {
        fmt::format("its sustain_method is {}, and the spec's {}, so their figures are not comparable; "
                    "give the spec a rate and the sustain_method that it is for, as --write does",
                    to_string(one.sustained->method), to_string(*limit.sustain_method))};
  std::vector<std::string> misses;
  for (const auto& [quantity, bound] : limit.bounds) {
    const auto value = quantity->of(one, limit.stage);
    if (!value || (*value <= 0 && !quantity->may_be_negative)) {
      misses.push_back(fmt::format("its {} was not measured", quantity->name));
    } else if (quantity->side == Quantity::Side::AtLeast ? *value < bound * (1 - 1e-12) : *value > bound) {
      misses.push_back(fmt::format("{0:.{4}g} {1} against {2} of {3:.{4}g} {1}", *value, quantity->unit,
                                   quantity->key, bound, bound < 1000 ? 4 : 8));
    }
  }
  return misses;
}

// A limit may match several cases, such as one on each GPU. All of them must meet it.
AcceptanceTest test_limit(const Limit& limit, const std::vector<const Case*>& cases) {
  std::vector<std::string> misses;
  for (const Case* one : cases) {
    for (const std::string& miss : misses_of(limit, *one))
      misses.push_back(one->key.device > 0 ? fmt::format("on GPU {}, {}", one->key.device, miss) : miss);
  }
  return {.name = describe_case(limit.workload, limit.variant + (cases.empty() ? "" : cases.front()->marks()),
                                limit.parameters) +
                  (limit.stage.empty() ? "" : ", stage " + limit.stage),
          .miss = !cases.empty() ? fmt::to_string(fmt::join(misses, "; ")) : "the result has no such case"};
}

AcceptanceTest test_correctness(const Machine& machine) {
  std::vector<std::string> failures;
  for (const Case& one : machine.cases) {
    if (one.failed())
      failures.push_back(fmt::format("{} {} is {}: {}", one.key.workload, one.key.variant,
                                     to_string(one.status), one.reason));
  }
  if (failures.empty() && std::ranges::count(machine.cases, Status::Passed, &Case::status) == 0)
    failures.emplace_back("no case passed");
  return {.name = "every case right", .miss = fmt::to_string(fmt::join(failures, "; "))};
}

// Adds the bounds that a passed reference case gives. Where the limit has one already, the looser one holds.
void add_bounds(Limit& limit, const Case& reference, double tolerance) {
  limit.clock = reference.clock();
  limit.check = reference.scrutiny();
  if (reference.sustained) limit.sustain_method = reference.sustained->method;
  for (const Quantity& quantity : spec_quantities) {
    const double value = quantity.of(reference, "").value_or(0);
    if (value <= 0 || quantity.from_reference == Quantity::FromReference::NotAtAll) continue;
    const double slack = quantity.from_reference == Quantity::FromReference::Exactly ? 1 : 1 + tolerance;
    const bool is_lower = quantity.side == Quantity::Side::AtLeast;
    const double bound = is_lower ? value / slack : value * slack;
    const auto earlier = std::ranges::find(limit.bounds, &quantity, &Bound::quantity);
    if (earlier == limit.bounds.end()) {
      limit.bounds.push_back({.quantity = &quantity, .value = bound});
    } else {
      earlier->value = is_lower ? std::min(bound, earlier->value) : std::max(bound, earlier->value);
    }
  }
}

// A total that is mostly transfers and files would hide a slow kernel. Each bound also allows for the stage's
// own noise.
void add_stage_limits(Spec& spec, const Limit& whole, const Case& reference, const TimingNoise& noise,
                      double tolerance) {
  for (const StageTiming& stage : reference.stages) {
    const NoisyTime time = noise.of(reference, stage.timing);
    const bool matters = std::ranges::count(reference.work.stages, stage.name) > 0 ||
                         time.seconds > 0.1 * reference.median_s();
    if (!matters || stage.sweep_point || !time.margin) continue;
    Limit limit = whole;
    limit.stage = stage.name;
    limit.sustain_method.reset();
    limit.bounds = {
        {&spec_quantities.front(), time.seconds * std::max(1 + tolerance, time_ratio(time, time).high)}};
    spec.limits.push_back(std::move(limit));
  }
}

// A result names its files without their folders, so different files may share a name. Each of those gets a
// folder that is named after its digest.
void keep_files_apart(std::vector<Limit>& limits) {
  std::map<Path, std::set<std::string>> digests;
  for (const Limit& limit : limits) {
    for (const auto& [name, input] : limit.inputs)
      digests[split_file_part(input.file).file].insert(input.digest);
  }
  for (Limit& limit : limits) {
    for (auto& [name, input] : limit.inputs) {
      if (digests[split_file_part(input.file).file].size() > 1)
        input.file = fmt::format("{:.8}/{}", input.digest, input.file);
    }
  }
}

std::string joined(const std::vector<std::string>& clauses) {
  return fmt::to_string(fmt::join(clauses, "; "));
}

AcceptanceTest test_job(const TenderJob& job, const JobRate& rate) {
  AcceptanceTest test{.name = fmt::format("the job '{}'", job.name),
                      .miss = rate.measured == nullptr ? rate.why_not : ""};
  if (rate.measured != nullptr && !rate.meets_deadline)
    test.miss = rate.latency_s ? fmt::format("its latency is {:.4g} s, against a deadline of {:g} s",
                                             *rate.latency_s, job.deadline_s.value_or(0))
                               : "its latency was not measured";
  return test;
}

// A node that throttles goes on at the rate at which its run ended, and not at its mean.
double last_quarter_per_hour(const JobRate& rate) {
  const auto& run = rate.measured->sustained;
  if (!run || !run->speed || run->speed->values.size() < 4) return rate.per_hour.value;
  const auto quarter = std::span(run->speed->values).last(run->speed->values.size() / 4);
  return 3600 * std::reduce(quarter.begin(), quarter.end()) / static_cast<double>(quarter.size());
}

// The allowance has an upper bound, or an unsteady node would earn a lower bar.
AcceptanceTest test_offered_rate(const TenderJob& job, const JobRate& own, const JobRate& offered,
                                 std::optional<double> tolerance) {
  constexpr double most_for_noise = 0.2;
  const auto margin = [](const Estimate& rate) { return std::log(rate.high / rate.value); };
  AcceptanceTest test{.name = fmt::format("the offered rate of the job '{}'", job.name)};
  if (own.measured == nullptr) return test;  // The job's own test says why.
  const double allowance = tolerance.value_or(
      std::min(most_for_noise, -std::expm1(-std::hypot(margin(own.per_hour), margin(offered.per_hour)))));
  if (own.measured->input_digest != offered.measured->input_digest) {
    test.miss = "its input differs from the offer's";
  } else if (const auto& run = own.measured->sustained, &promised = offered.measured->sustained;
             run && promised && run->method != promised->method) {
    test.miss =
        fmt::format("its jobs ran {}, and the offer's {}", describe(run->method), describe(promised->method));
  } else if (own.per_hour.value < offered.per_hour.value * (1 - allowance)) {
    test.miss = fmt::format("{} jobs an hour, against {} offered, with {:.0f}% allowed",
                            format_figure(own.per_hour.value), format_figure(offered.per_hour.value),
                            100 * allowance);
  } else if (const double last = last_quarter_per_hour(own),
             last_offered = std::min(offered.per_hour.value, last_quarter_per_hour(offered));
             last < last_offered * (1 - 2 * allowance)) {  // A quarter of a run is twice as noisy.
    test.miss = fmt::format("it slowed down to {} jobs an hour, against {} offered, with {:.0f}% allowed",
                            format_figure(last), format_figure(last_offered), 200 * allowance);
  }
  return test;
}

// The counters see only a part of a node, so no node that keeps to the offer's watts can miss this.
AcceptanceTest test_offered_power(double counted, double offered) {
  return {"the offered power",
          counted > offered
              ? fmt::format("its own counters measured {:.0f} W, against {:g} offered for the whole node",
                            counted, offered)
              : ""};
}

// One probe of the host's bandwidth is noisier than the jobs' own rates, which show any lack of it that
// matters.
Hardware offered_hardware(const Promise& promise) {
  Hardware hardware = hardware_like(promise.offer->record, std::max(promise.tolerance.value_or(0), 0.1));
  std::erase_if(hardware.least,
                [](const auto& bound) { return std::string_view(bound.first->key) == "min_host_gb_per_s"; });
  return hardware;
}

std::vector<JobRate> offered_rates(const Spec& spec, const Machine& offer, const Catalogue& catalogue) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError(
        fmt::format("{}: cannot stand for the offer: {}", offer.sources[0].file.string(), reason));
  };
  if (const auto reasons = reasons_to_distrust(spec, offer); !reasons.empty()) refuse(joined(reasons));
  std::vector<JobRate> rates = rates_of(spec.jobs, offer, catalogue, spec.sustain_s.value_or(0));
  for (std::size_t k = 0; k < rates.size(); ++k) {
    if (rates[k].measured == nullptr)
      refuse(fmt::format("the job '{}': {}", spec.jobs[k].name, rates[k].why_not));
  }
  return rates;
}

}  // namespace

Spec spec_from(const Machine& reference, double tolerance) {
  if (const AcceptanceTest right = test_correctness(reference); !right.miss.empty())
    throw InputError(
        fmt::format("{}: cannot be a reference: {}", reference.sources[0].file.string(), right.miss));
  if (const auto reasons = reference.reasons_to_distrust(); !reasons.empty())
    throw InputError(
        fmt::format("{}: cannot be a reference: {}", reference.sources[0].file.string(), joined(reasons)));
  std::map<std::string, std::size_t> places;
  std::map<std::size_t, const Case*> slowest;
  const Sweeps sweeps(reference.cases);
  Spec spec{.hardware = hardware_like(reference.record, tolerance)};
  for (const Case& one : reference.cases) {
    if (one.status != Status::Passed || sweeps.has_more_threads(one.key)) continue;
    // Cases that did the same work, such as on two GPUs, share one limit.
    const auto [place, is_new] = places.emplace(work_of(one), spec.limits.size());
    if (is_new)
      spec.limits.push_back({.workload = one.key.workload,
                             .variant = one.key.variant,
                             .parameters = one.key.parameters,
                             .inputs = one.key.inputs,
                             .seed = one.key.inputs.empty() && one.key.seed != seed_of_jobs
                                         ? std::optional(one.key.seed)
                                         : std::nullopt,
                             .input_digest = one.input_digest,
                             .workload_version = one.workload_version});
    add_bounds(spec.limits[place->second], one, tolerance);
    if (const Case*& kept = slowest[place->second]; kept == nullptr || one.median_s() > kept->median_s())
      kept = &one;
  }
  keep_files_apart(spec.limits);
  const TimingNoise noise(reference.cases);
  for (const auto& [place, one] : slowest)
    add_stage_limits(spec, Limit(spec.limits[place]), *one, noise, tolerance);
  return spec;
}

std::vector<std::string> reasons_to_distrust(const Spec& spec, const Machine& machine) {
  std::vector<std::string> reasons = machine.reasons_to_distrust();
  if (const std::string commit = machine.sources[0].build.commit.value_or("");
      !commit.starts_with(spec.commit))
    reasons.push_back(
        fmt::format("it is from commit '{:.10}', and the spec asks for {}", commit, spec.commit));
  return reasons;
}

std::vector<AcceptanceTest> test_node(const Spec& spec, const Machine& machine, const Catalogue& catalogue) {
  if (!machine.unreadable.empty())
    return {{.name = "a result", .miss = "its file cannot be read: " + machine.unreadable}};
  std::vector<AcceptanceTest> tests;
  if (const auto reasons = reasons_to_distrust(spec, machine); !reasons.empty())
    tests.push_back({"trust in its result", joined(reasons)});
  if (spec.every_case_right) tests.push_back(test_correctness(machine));
  if (spec.hardware.asks_for_something())
    tests.push_back({"the hardware", joined(spec.hardware.misses(machine.record))});
  for (const TenderJob& job : spec.jobs)
    tests.push_back(test_job(job, rate_of(job, machine, catalogue, spec.sustain_s.value_or(0))));
  CasesOfLimits cases(machine);
  for (const Limit& limit : spec.limits) tests.push_back(test_limit(limit, cases.of(limit)));
  return tests;
}

std::vector<NodeTests> test_nodes(const Spec& spec, const std::vector<Machine>& machines,
                                  const Catalogue& catalogue, const Promise& promise) {
  const std::vector<JobRate> offered =
      promise.offer != nullptr ? offered_rates(spec, *promise.offer, catalogue) : std::vector<JobRate>();
  const NodeList list(spec.nodes);
  std::vector<NodeTests> nodes;
  for (const Machine& machine : machines) {
    NodeTests& node = nodes.emplace_back(machine.name, test_node(spec, machine, catalogue),
                                         list.entry_for(machine).value_or(host_of(machine)));
    if (promise.offer == nullptr || !machine.unreadable.empty()) continue;
    node.tests.push_back({"the offered hardware", joined(offered_hardware(promise).misses(machine.record))});
    const std::vector<JobRate> own = rates_of(spec.jobs, machine, catalogue, spec.sustain_s.value_or(0));
    for (std::size_t k = 0; k < offered.size(); ++k)
      node.tests.push_back(test_offered_rate(spec.jobs[k], own[k], offered[k], promise.tolerance));
    if (const auto price = spec.prices ? spec.prices->find(*promise.offer) : std::nullopt;
        price && price->watts)
      node.tests.push_back(test_offered_power(counted_watts(spec.jobs, own), *price->watts));
  }
  for (const std::string& name : missing_nodes(spec.nodes, machines))
    nodes.push_back({.node = name,
                     .tests = {{.name = "a result", .miss = "none was found for this node"}},
                     .host = name});
  return nodes;
}

}  // namespace reprise
