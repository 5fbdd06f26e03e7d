#include "reports/accept/recommendation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace reprise {
namespace {

// A ranked offer that has a price.
struct Bid {
  const Offer* offer;
  MachinePrice price;
  double nodes;
  Estimate yearly;

  [[nodiscard]] double outlay() const { return nodes * price.price; }
};

std::string count_of_nodes(double count) { return fmt::format("{} node{}", count, count == 1 ? "" : "s"); }

std::string in_brief(const Bid& bid, const std::string& currency) {
  return fmt::format("{} for {}{} over {}", count_of_nodes(bid.nodes),
                     bid.offer->is_cost_complete() ? "" : "at least ",
                     format_money(bid.yearly.value * bid.price.lifetime_years, currency),
                     format_years(bid.price.lifetime_years));
}

// A slip in a unit or a separator, such as 9.000 for 9000, would decide the tender. The bounds are far beyond
// any real node's, and hold in any currency.
std::string why_price_is_doubted(const Bid& bid, const Bid& dearest) {
  constexpr double most_years = 20;
  constexpr double least_watts = 5;
  constexpr double small_node_watts = 100;
  constexpr double most_power_cost_by_price = 10;
  constexpr double most_outlay_ratio = 100;
  const MachinePrice& price = bid.price;
  const Offer& offer = *bid.offer;
  if (price.lifetime_years > most_years)
    return fmt::format("its lifetime_years is {:g}, which may be months", price.lifetime_years);
  if (price.watts && *price.watts < least_watts)
    return fmt::format("its watts is {:g}, which no node draws", *price.watts);
  if (price.other_watts > 0 && price.other_watts < least_watts)
    return fmt::format("its other_watts is {:g}, which may be kilowatts", price.other_watts.value_or(0));
  if (price.watts && *price.watts < offer.counted_watts)
    return fmt::format("its watts is {:g}, but its own counters measured {:.0f} W", *price.watts,
                       offer.counted_watts);
  if (price.price == 0) return "its price is 0";
  if (std::max(offer.known_watts, small_node_watts) * price.lifetime_cost_of_a_watt() >
      most_power_cost_by_price * price.price)
    return fmt::format(
        "its price is {:g}, which is under a tenth of the cost of its power at a price_per_kwh of {:g}",
        price.price, price.price_per_kwh);
  if (dearest.outlay() > most_outlay_ratio * bid.outlay())
    return fmt::format(
        "its price is {:g}, so that all of its nodes cost under a hundredth of those of {}, whose price is "
        "{:g}",
        price.price, dearest.offer->machine, dearest.price.price);
  return "";
}

// The outcome then says only what the figures would give.
void withhold(Recommendation& outcome, const std::string& reason, const char* condition) {
  if (outcome.buy) outcome.sentences[0] = fmt::format("{}, {} is the best.", condition, *outcome.buy);
  outcome.buy.reset();
  outcome.sentences.insert(outcome.sentences.begin(), reason);
}

// How much one node of `bid` would have to cost more for its yearly cost to equal that of `other`.
double room_for_each_node(const Bid& bid, const Bid& other) {
  return (other.yearly.value - bid.yearly.value) * bid.price.lifetime_years / bid.nodes;
}

void add_flip(const Bid& best, const Bid& next, const std::string& currency, Recommendation& outcome) {
  const double flip_price = best.price.price + room_for_each_node(best, next);
  const double rival_price = next.price.price + room_for_each_node(next, best);
  const bool is_complete = best.offer->is_cost_complete() && next.offer->is_cost_complete();
  outcome.flip_price = flip_price;
  if (format_money(flip_price, "") == format_money(best.price.price, ""))
    return;  // They cost the same already.
  outcome.sentences.push_back(fmt::format(
      "{}he two cost the same if a node of {} costs {} in place of {}{}.",
      is_complete ? "T" : "By the figures that are known, t", best.offer->machine,
      format_money(flip_price, currency), format_money(best.price.price, currency),
      rival_price > 0
          ? fmt::format(", or one of {} costs {} in place of {}", next.offer->machine,
                        format_money(rival_price, currency), format_money(next.price.price, currency))
          : ""));
}

void choose_among(std::vector<Bid> bids, const std::string& currency, Recommendation& outcome) {
  std::ranges::stable_sort(bids, {}, [](const Bid& bid) { return bid.yearly.value; });
  const Bid& best = bids[0];
  const std::string& name = best.offer->machine;
  const Bid& next = bids[1];
  std::vector<std::string> tied;  // The cheapest is among them.
  std::vector<std::string> lack_power;
  for (const Bid& bid : bids) {
    if (bid.yearly.low > best.yearly.high) continue;
    tied.push_back(bid.offer->machine);
    if (!bid.offer->is_cost_complete()) lack_power.push_back(bid.offer->machine);
  }
  const std::string figures = fmt::format("{} needs {}, and {} needs {}.", name, in_brief(best, currency),
                                          next.offer->machine, in_brief(next, currency));
  const std::string tie =
      fmt::format("{} and {} cannot be told apart, as the intervals of their costs overlap.",
                  fmt::join(tied.begin(), tied.end() - 1, ", "), tied.back());
  if (tied.size() > 1 && lack_power.empty()) {
    outcome.sentences = {tie, figures};
  } else if (tied.size() > 1) {
    // A vendor could otherwise turn a loss into a tie by keeping quiet.
    outcome.sentences = {fmt::format("No choice can be made yet, as the watts are not known for {}.",
                                     fmt::join(lack_power, " and for ")),
                         "Without them, " + tie, figures};
  } else if (!best.offer->is_cost_complete()) {
    outcome.sentences = {
        fmt::format("No choice can be made yet, as the power that {} draws is not known.", name), figures,
        fmt::format(
            "{} is the cheaper unless each of its nodes draws over {:.0f} W. Give its watts beside its price "
            "to "
            "settle that.",
            name,
            best.offer->known_watts + room_for_each_node(best, next) / best.price.lifetime_cost_of_a_watt())};
  } else {
    outcome.buy = name;
    const double rivals_low = std::ranges::min(bids | std::views::drop(1), {}, [](const Bid& bid) {
                                return bid.yearly.low;
                              }).yearly.low;
    const double most_nodes = best.nodes * best.yearly.high / best.yearly.value;
    const double sure_price =
        best.price.price + (rivals_low - best.yearly.high) * best.price.lifetime_years / most_nodes;
    outcome.sentences = {fmt::format("Buy {}.", name), figures,
                         fmt::format("{} is surely the cheapest as long as its node costs under {}.", name,
                                     format_money(sure_price, currency))};
  }
  if (best.price.lifetime_years != next.price.lifetime_years)
    outcome.sentences.push_back(fmt::format(
        "Their lifetimes differ, so they are ranked by their costs for a year, which are {} and {}.",
        format_money(best.yearly.value, currency), format_money(next.yearly.value, currency)));
  add_flip(best, next, currency, outcome);
}

}  // namespace

std::string format_money(double amount, const std::string& currency) {
  std::string digits = fmt::format("{:.0f}", amount);
  for (std::ptrdiff_t place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, ",");
  return currency.empty() ? digits : digits + ' ' + currency;
}

std::string format_years(double years) { return fmt::format("{:g} year{}", years, years == 1 ? "" : "s"); }

Recommendation recommend(const std::vector<Offer>& offers, const std::string& currency) {
  std::vector<Bid> bids;
  std::vector<std::string> unpriced;
  for (const Offer& offer : offers) {
    const std::optional<Estimate> nodes = offer.nodes();
    const std::optional<Estimate> cost = offer.cost();
    if (!offer.defects.empty() || !nodes) continue;
    if (!offer.price || !cost) {
      unpriced.push_back(fmt::format("{}, which needs {}", offer.machine, count_of_nodes(nodes->value)));
      continue;
    }
    const double years = offer.price->lifetime_years;
    bids.push_back(
        {&offer, *offer.price, nodes->value, {cost->value / years, cost->low / years, cost->high / years}});
  }
  Recommendation outcome;
  if (bids.size() > 1) {
    choose_among(bids, currency, outcome);
  } else if (bids.size() == 1) {
    outcome.buy = bids[0].offer->machine;
    outcome.sentences = {fmt::format("Buy {}, the only offer that meets the spec.", bids[0].offer->machine),
                         fmt::format("It needs {}.", in_brief(bids[0], currency))};
  } else if (unpriced.empty()) {
    outcome.sentences = {"No offer meets the spec."};
  }
  // An offer with no price may be the cheapest of all.
  if (!unpriced.empty())
    withhold(outcome,
             fmt::format("No choice can be made until there is a price for {}.",
                         fmt::join(unpriced, "; and for ")),
             "Of the offers that have a price");
  for (const Bid& bid : bids) {
    if (const std::string doubt = why_price_is_doubted(bid, std::ranges::max(bids, {}, &Bid::outlay));
        !doubt.empty())
      withhold(outcome,
               fmt::format("No choice can be made until the figures for {} are checked: {}.",
                           bid.offer->machine, doubt),
               "By the figures as they stand");
  }
  return outcome;
}

}  // namespace reprise
