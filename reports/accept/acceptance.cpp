#include "reports/accept/acceptance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reports/accept/node_list.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

bool is_for(const Limit& limit, const Case& one) {
  return one.key.workload == limit.workload && one.key.variant == limit.variant &&
         (!one.key.multiprocessors() || limit.parameters.values.contains(multiprocessors_parameter)) &&
         std::ranges::all_of(limit.parameters.values, [&](const auto& parameter) {
           const auto own = one.key.parameters.values.find(parameter.first);
           return own != one.key.parameters.values.end() &&
                  lower_case(to_string(own->second)) == lower_case(to_string(parameter.second));
         });
}

std::vector<std::string> misses_of(const Limit& limit, const Case& one) {
  if (one.status != Status::Passed) return {to_string(one.status) + ": " + one.reason};
  if (!limit.input_digest.empty() && limit.input_digest != one.input_digest)
    return {fmt::format("its input is {}, and the spec's {}", one.input_digest, limit.input_digest)};
  if (limit.workload_version && *limit.workload_version != one.workload_version)
    return {fmt::format("its workload is version {}, and the spec's {}", one.workload_version,
                        *limit.workload_version)};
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
AcceptanceTest test_limit(const Limit& limit, const Machine& machine) {
  std::vector<std::string> misses;
  bool was_run = false;
  for (const Case& one : machine.cases) {
    if (!is_for(limit, one) || has_more_threads(one.key, machine.cases)) continue;
    was_run = true;
    for (const std::string& miss : misses_of(limit, one))
      misses.push_back(one.key.device > 0 ? fmt::format("on GPU {}, {}", one.key.device, miss) : miss);
  }
  return {.name = describe_case(limit.workload, limit.variant, limit.parameters) +
                  (limit.stage.empty() ? "" : ", stage " + limit.stage),
          .miss = was_run ? fmt::to_string(fmt::join(misses, "; ")) : "the result has no such case"};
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
  Spec spec;
  for (const Case& one : reference.cases) {
    if (one.status != Status::Passed || has_more_threads(one.key, reference.cases)) continue;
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
    if (spec.every_case_right) node.tests.push_back(test_correctness(machine));
    for (const Limit& limit : spec.limits) node.tests.push_back(test_limit(limit, machine));
  }
  for (const std::string& name : missing_nodes(spec.nodes, machines))
    nodes.push_back({.node = name, .tests = {{.name = "a result", .miss = "there is none"}}});
  return nodes;
}

}  // namespace reprise
