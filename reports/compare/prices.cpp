#include "reports/compare/prices.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/results/checked_json.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {

namespace {

constexpr double year_s = 365.25 * 86400;

CheckedJson read_price_file(const Path& file) {
  const CheckedJson top = CheckedJson::read(file);
  top.allow_keys({"currency", "price_per_kwh", "machines"});
  static_cast<void>(top.at("machines"));  // A spec may lack it, and a price file may not.
  return top;
}

}  // namespace

double MachinePrice::lifetime_cost_of_a_watt() const {
  return lifetime_years * year_s * utilisation * price_per_kwh / 3.6e6;
}

Cost MachinePrice::per_thousand(double jobs_per_s, std::optional<double> joules) const {
  const double seconds = 1000 / jobs_per_s;
  const double kwh =
      (watts ? *watts * seconds : 1000 * joules.value_or(0) + other_watts.value_or(0) * seconds) / 3.6e6;
  return {.total = price * seconds / (lifetime_years * year_s * utilisation) + kwh * price_per_kwh,
          .includes_power = joules || watts || other_watts > 0};
}

Prices::Prices(const Path& file) : Prices(read_price_file(file), file) {}

Prices::Prices(const CheckedJson& top, Path file) : file_(std::move(file)) {
  if (top.has("currency")) currency_ = top.at("currency").text();
  if (!top.has("machines")) return;
  for (const std::string& name : top.at("machines").keys()) {
    const CheckedJson entry = top.at("machines").at(name);
    entry.allow_keys({"price", "lifetime_years", "utilisation", "other_watts", "watts"});
    const auto power = [&](const char* key) {
      return entry.has(key) ? std::optional(entry.at(key).not_negative()) : std::nullopt;
    };
    if (entry.has("watts") && entry.has("other_watts"))
      entry.at("watts").reject("is the whole node's, so other_watts cannot be added to it");
    const MachinePrice price{.price = entry.at("price").not_negative(),
                             .lifetime_years = entry.at("lifetime_years").positive(),
                             .utilisation = entry.has("utilisation") ? entry.at("utilisation").positive() : 1,
                             .price_per_kwh = top.at("price_per_kwh").not_negative(),
                             .other_watts = power("other_watts"),
                             .watts = power("watts")};
    if (price.utilisation > 1) entry.at("utilisation").reject("is a share, so 1 at most");
    if (!machines_.emplace(lower_case(name), price).second)
      entry.reject("is given twice, as letter case does not count");
  }
}

std::optional<std::string> Prices::key_of(const Machine& machine) const {
  const Path& file = machine.sources[0].file;
  for (const std::string& name :
       {machine.name, file.stem().string(), file.filename().string(), machine.host}) {
    if (machines_.contains(lower_case(name))) return lower_case(name);
  }
  return std::nullopt;
}

std::optional<MachinePrice> Prices::find(const Machine& machine) const {
  const std::optional<std::string> key = key_of(machine);
  return key ? std::optional(machines_.at(*key)) : std::nullopt;
}

std::vector<std::string> Prices::without_result(const std::vector<Machine>& machines) const {
  std::set<std::optional<std::string>> taken;
  for (const Machine& machine : machines) taken.insert(key_of(machine));
  std::vector<std::string> keys;
  for (const auto& [key, price] : machines_) {
    if (!taken.contains(key)) keys.push_back(key);
  }
  return keys;
}

void Prices::require_own_prices(const std::vector<Machine>& machines) const {
  std::map<std::string, const Machine*> takers;
  for (const Machine& machine : machines) {
    const std::optional<std::string> key = key_of(machine);
    if (key && !takers.emplace(*key, &machine).second)
      throw InputError(fmt::format(
          "{}: machines: the key \"{}\" fits both {} and {}; use the results' file names as the keys, "
          "which must then differ",
          file_.string(), *key, takers.at(*key)->sources[0].file.string(), machine.sources[0].file.string()));
  }
}

MachinePrice Prices::of(const Machine& machine) const {
  if (const auto price = find(machine)) return *price;
  throw InputError(fmt::format("{}: machines: the key \"{}\" is missing, so that machine has no price",
                               file_.string(), machine.name));
}

}  // namespace reprise
