#include "reports/compare/prices.hpp"

#include <fmt/format.h>

#include "harness/results/checked_json.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {

Cost MachinePrice::per_thousand(double jobs_per_s, std::optional<double> joules) const {
  constexpr double year_s = 365.25 * 86400;
  const double seconds = 1000 / jobs_per_s;
  const double kwh = (1000 * joules.value_or(0) + other_watts * seconds) / 3.6e6;
  return {.total = price * seconds / (lifetime_years * year_s * utilisation) + kwh * price_per_kwh,
          .includes_power = joules || other_watts > 0};
}

Prices::Prices(const Path& file) : file_(file) {
  const CheckedJson top = CheckedJson::read(file);
  top.allow_keys({"currency", "price_per_kwh", "machines"});
  if (top.has("currency")) currency = top.at("currency").text();
  for (const std::string& name : top.at("machines").keys()) {
    const CheckedJson entry = top.at("machines").at(name);
    entry.allow_keys({"price", "lifetime_years", "utilisation", "other_watts"});
    const MachinePrice price{
        .price = entry.at("price").not_negative(),
        .lifetime_years = entry.at("lifetime_years").positive(),
        .utilisation = entry.has("utilisation") ? entry.at("utilisation").positive() : 1,
        .price_per_kwh = top.at("price_per_kwh").not_negative(),
        .other_watts = entry.has("other_watts") ? entry.at("other_watts").not_negative() : 0};
    if (price.utilisation > 1) entry.at("utilisation").reject("is a share, so 1 at most");
    if (!machines_.emplace(lower_case(name), price).second)
      entry.reject("is given twice, as letter case does not count");
  }
}

MachinePrice Prices::of(const Machine& machine) const {
  const Path& file = machine.sources[0].file;
  for (const std::string& name :
       {machine.name, file.stem().string(), file.filename().string(), machine.host}) {
    if (machines_.contains(lower_case(name))) return machines_.at(lower_case(name));
  }
  throw InputError(fmt::format("{}: machines: the key \"{}\" is missing, so that machine has no price",
                               file_.string(), machine.name));
}

}  // namespace reprise
