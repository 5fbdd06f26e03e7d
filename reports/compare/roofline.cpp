#include "reports/compare/roofline.hpp"

#include <algorithm>
#include <set>

namespace reprise {
namespace {

// The part of the work that the GPU of a hybrid does, as in floor_of().
double part_of_work(const Case& one) {
  return uses_gpu(one.needs) && one.metrics.contains("gpu_share") ? one.metrics.at("gpu_share").value : 1;
}

// The work is counted for the whole answer, so a program that gave less has no place.
bool has_rate(const Case& one) {
  return one.is_timed() && one.is_like_for_like() && one.work.bytes > 0 && one.work_s() > 0 &&
         part_of_work(one) > 0;
}

int settings_off_their_defaults(const CaseKey& key, const Catalogue& catalogue) {
  const Parameters defaults =
      catalogue.with_defaults({key.workload, key.variant, catalogue.problem_parameters(key)});
  return static_cast<int>(std::ranges::count_if(key.parameters.values, [&](const auto& setting) {
    return !defaults.values.contains(setting.first) || defaults.values.at(setting.first) != setting.second;
  }));
}

void add_points(Roofline& roofline, const Machine& machine, const Catalogue& catalogue, bool on_gpu) {
  const auto problem = [&](const Case& one) {
    return problem_of(one) + to_string(catalogue.problem_parameters(one.key));
  };
  std::map<std::string, std::set<std::string>> variants;
  for (const Case& one : machine.cases) {
    if (has_rate(one)) variants[problem(one)].insert(one.key.variant);
  }
  const auto rank = [&](const Case& one) {
    return std::tuple(!one.key.multiprocessors(), variants[problem(one)].size(), one.work.bytes, problem(one),
                      -settings_off_their_defaults(one.key, catalogue), one.key.threads);
  };
  std::map<std::pair<std::string, std::string>, const Case*> chosen;
  for (const Case& one : machine.cases) {
    if (uses_gpu(one.needs) != on_gpu || !has_rate(one)) continue;
    const Case*& kept = chosen[{one.key.workload, one.key.variant}];
    if (kept == nullptr || rank(one) > rank(*kept)) kept = &one;
  }
  for (const auto& [names, one] : chosen) {
    const double jobs_per_s = part_of_work(*one) / one->work_s();
    RooflinePoint point{one, one->work.bytes * jobs_per_s, one->work.operations * jobs_per_s};
    const double of_memory = point.bytes_per_s / roofline.bytes_per_s;
    const double of_arithmetic =
        point.operations_per_s / (one->work.fp64 ? roofline.fp64_flops : roofline.fp32_flops);
    point.share_of_roof = std::max(of_memory, of_arithmetic);
    point.is_bound_by_memory = of_memory >= of_arithmetic;
    roofline.points.push_back(point);
  }
}

}  // namespace

std::vector<Roofline> rooflines_of(const Machine& machine, const Catalogue& catalogue) {
  std::vector<Roofline> rooflines;
  const auto add = [&](const auto& ceilings, bool on_gpu) {
    Roofline roofline{on_gpu ? "GPU" : "CPU", std::max(ceilings.copy_bytes_per_s, ceilings.read_bytes_per_s),
                      ceilings.fp32_flops, ceilings.fp64_flops};
    if (std::min({roofline.bytes_per_s, roofline.fp32_flops, roofline.fp64_flops}) <= 0) return;
    add_points(roofline, machine, catalogue, on_gpu);
    if (!roofline.points.empty()) rooflines.push_back(std::move(roofline));
  };
  add(machine.record.ceilings.host, false);
  if (const auto& gpu = machine.record.ceilings.gpu) add(*gpu, true);
  return rooflines;
}

}  // namespace reprise
