#include "reports/accept/acceptance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/results/sweeps.hpp"
#include "reports/accept/node_list.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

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

  const std::vector<const Case*>& of(const Limit& limit) {
    Words names{limit.workload, limit.variant};
    for (const auto& [name, value] : limit.parameters.values) names.push_back(name);
    const auto [index, is_new] = indexes_.try_emplace(names);
    if (is_new) {
      for (const Case* one : by_variant_[{limit.workload, limit.variant}]) {
        if (!one->key.multiprocessors() || limit.parameters.values.contains(multiprocessors_parameter))
          index->second[values_named_by(limit, one->key.parameters)].push_back(one);
      }
    }
    return index->second[values_named_by(limit, limit.parameters)];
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
      misses.push_back(fmt::format("{:.4g} {} against {} of {:.4g} {}", *value, quantity->unit, quantity->key,
                                   bound, quantity->unit));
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

}  // namespace

Spec spec_from(const Machine& reference, double tolerance) {
  if (const AcceptanceTest right = test_correctness(reference); !right.miss.empty())
    throw InputError(
        fmt::format("{}: cannot be a reference: {}", reference.sources[0].file.string(), right.miss));
  std::map<std::string, std::size_t> places;
  const Sweeps sweeps(reference.cases);
  Spec spec;
  for (const Case& one : reference.cases) {
    if (one.status != Status::Passed || sweeps.has_more_threads(one.key)) continue;
    // Cases that did the same work, such as on two GPUs, share one limit.
    const auto [place, is_new] = places.emplace(work_of(one), spec.limits.size());
    if (is_new)
      spec.limits.push_back({.workload = one.key.workload,
                             .variant = one.key.variant,
                             .parameters = one.key.parameters,
                             .input_digest = one.input_digest,
                             .workload_version = one.workload_version});
    add_bounds(spec.limits[place->second], one, tolerance);
  }
  return spec;
}

std::vector<NodeTests> test_nodes(const Spec& spec, const std::vector<Machine>& machines) {
  std::vector<NodeTests> nodes;
  for (const Machine& machine : machines) {
    NodeTests& node = nodes.emplace_back(NodeTests{.node = machine.name});
    if (!machine.unreadable.empty()) {
      node.tests.push_back({.name = "a result", .miss = "its file cannot be read: " + machine.unreadable});
      continue;
    }
    if (machine.is_unfinished())
      node.tests.push_back({.name = "a finished run", .miss = "the run was stopped; --resume finishes it"});
    if (spec.every_case_right) node.tests.push_back(test_correctness(machine));
    CasesOfLimits cases(machine);
    for (const Limit& limit : spec.limits) node.tests.push_back(test_limit(limit, cases.of(limit)));
  }
  for (const std::string& name : missing_nodes(spec.nodes, machines))
    nodes.push_back({.node = name, .tests = {{.name = "a result", .miss = "there is none"}}});
  return nodes;
}

}  // namespace reprise
