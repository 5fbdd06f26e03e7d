#pragma once

#include "reports/machines.hpp"

namespace reprise {

struct Cost {
  double total = 0;
  bool includes_power = false;
};

struct MachinePrice {
  double price = 0;
  double lifetime_years = 0;
  double utilisation = 1;  ///< The share of its life for which it has work.
  double price_per_kwh = 0;
  double other_watts = 0;  ///< What it draws at work that no counter sees.

  /// `joules` is for each job, if it was measured.
  [[nodiscard]] Cost per_thousand(double jobs_per_s, std::optional<double> joules) const;
};

class Prices {
 public:
  /// docs/comparing.md gives the format. Throws InputError.
  explicit Prices(const Path& file);

  /// By its name, its result's, or its file's. Throws InputError if it has no price.
  [[nodiscard]] MachinePrice of(const Machine& machine) const;

  std::string currency = "Cost";

 private:
  Path file_;
  std::map<std::string, MachinePrice> machines_;
};

}  // namespace reprise
