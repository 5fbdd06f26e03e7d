#pragma once

#include "reports/common/machines.hpp"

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
  double other_watts = 0;  ///< The power that it draws at work beyond what its energy counters show.

  /// The cost of 1000 jobs. `joules` is the energy of one job, if it was measured.
  [[nodiscard]] Cost per_thousand(double jobs_per_s, std::optional<double> joules) const;
};

class Prices {
 public:
  /// docs/comparing.md gives the format. Throws InputError.
  explicit Prices(const Path& file);

  /// Finds the machine by its own name, its file's name or its host name. Throws InputError if it has no
  /// price.
  [[nodiscard]] MachinePrice of(const Machine& machine) const;

  std::string currency = "Cost";

 private:
  Path file_;
  std::map<std::string, MachinePrice> machines_;
};

}  // namespace reprise
