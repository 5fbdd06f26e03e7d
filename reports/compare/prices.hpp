#pragma once

#include "harness/results/checked_json.hpp"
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
  std::optional<double>
      other_watts;              ///< The power that it draws at work beyond what its energy counters show.
  std::optional<double> watts;  ///< All that it draws at work. It takes the place of the counters.

  [[nodiscard]] double lifetime_cost_of_a_watt() const;
  /// The cost of 1000 jobs. `joules` is the energy of one job, if it was measured.
  [[nodiscard]] Cost per_thousand(double jobs_per_s, std::optional<double> joules) const;
};

class Prices {
 public:
  /// docs/comparing.md gives the format. Throws InputError.
  explicit Prices(const Path& file);
  /// From the same keys at the top of a spec.
  Prices(const CheckedJson& top, Path file);

  /// Finds the machine by its own name, its file's name or its host name.
  [[nodiscard]] std::optional<MachinePrice> find(const Machine& machine) const;
  /// The same, but throws InputError if it has no price.
  [[nodiscard]] MachinePrice of(const Machine& machine) const;

  /// The keys that fit none of the machines.
  [[nodiscard]] std::vector<std::string> without_result(const std::vector<Machine>& machines) const;

  /// Throws InputError if two of the machines would take the same entry, as when two vendors chose one label.
  void require_own_prices(const std::vector<Machine>& machines) const;

  [[nodiscard]] std::string currency_or(const std::string& otherwise) const {
    return currency_.empty() ? otherwise : currency_;
  }

 private:
  [[nodiscard]] std::optional<std::string> key_of(const Machine& machine) const;

  Path file_;
  std::string currency_;
  std::map<std::string, MachinePrice> machines_;
};

}  // namespace reprise
