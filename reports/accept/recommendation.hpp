// Chooses between offers that have been sized.
#pragma once

#include "reports/accept/sizing.hpp"

namespace reprise {

/// Offers are ranked by their cost for a year, so that lifetimes may differ. `currency` may be empty.
Recommendation recommend(const std::vector<Offer>& offers, const std::string& currency);

/// A whole sum with its digits grouped, such as "123,400 EUR".
std::string format_money(double amount, const std::string& currency);

std::string format_years(double years);

}  // namespace reprise
