#include "reports/compare/differences.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>

#include "support/text.hpp"

namespace reprise {
namespace {

// Gathers each side's value of each property, in the order in which the properties first appear.
class PropertyTable {
 public:
  explicit PropertyTable(std::size_t sides) : sides_(sides) {}

  void set(std::size_t side, const Property& property) {
    if (std::holds_alternative<Property::EmptyList>(property.content)) return;
    const std::string name = fmt::to_string(fmt::join(property.path, "/"));
    const auto [place, is_new] = places_.emplace(name, rows_.size());
    if (is_new) rows_.push_back({name, std::vector<Property::Content>(sides_), property.unit});
    rows_[place->second].values[side] = property.content;
  }

  [[nodiscard]] std::vector<RecordDifference> differences() && {
    std::erase_if(rows_, [](const RecordDifference& row) {
      return std::ranges::count(row.values, row.values[0]) == std::ssize(row.values);
    });
    return std::move(rows_);
  }

 private:
  std::size_t sides_;
  std::map<std::string, std::size_t> places_;
  std::vector<RecordDifference> rows_;
};

bool is_within(const RecordDifference& difference, double factor) {
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  for (const Property::Content& value : difference.values) {
    const auto* const number = std::get_if<double>(&value);
    if (number == nullptr) return false;
    least = std::min(least, *number);
    most = std::max(most, *number);
  }
  return most <= factor * least;
}

}  // namespace

std::string RecordDifference::title() const {
  static const std::map<std::string, std::string> titles{
      {"dirty", "uncommitted changes"},     {"type", "build type"},     {"os/name", "operating system"},
      {"os/kernel", "OS kernel"},           {"memory_bytes", "memory"}, {"binding/cpus", "binding to CPUs"},
      {"cpu/clock_mhz", "CPU clock in MHz"}};
  static const std::map<std::string, std::string> words{{"gpus", "GPU"},
                                                        {"cpu", "CPU"},
                                                        {"ecc", "ECC"},
                                                        {"uuid", "UUID"},
                                                        {"l2_bytes", "L2 cache"},
                                                        {"cuda_driver", "driver's CUDA version"},
                                                        {"power_limit_w", "power limit in W"},
                                                        {"core_clock_mhz", "core clock in MHz"},
                                                        {"memory_clock_mhz", "memory clock in MHz"},
                                                        {"file_systems", "file system of"},
                                                        {"ceilings", "measured"}};
  if (titles.contains(name)) return titles.at(name);
  std::vector<std::string> parts = split(name, "/");
  if (name.starts_with("gpus/0/")) parts.erase(parts.begin() + 1);
  for (std::string& part : parts) {
    if (words.contains(part)) part = words.at(part);
    for (const std::string_view ending : {"_bytes_per_s", "_bytes", "_flops", "_s"}) {
      if (part.ends_with(ending)) part.resize(part.size() - ending.size());
    }
    std::ranges::replace(part, '_', ' ');
  }
  return fmt::to_string(fmt::join(parts, " "));
}

std::string RecordDifference::text_of(std::size_t side) const {
  const Property::Content& content = values[side];
  if (const auto* const text = std::get_if<std::string>(&content)) return text->empty() ? "none" : *text;
  if (const auto* const flag = std::get_if<bool>(&content)) return *flag ? "yes" : "no";
  const auto* const number = std::get_if<double>(&content);
  if (number == nullptr) return "not recorded";
  switch (unit) {
    case Property::Unit::Seconds:
      return format_seconds(*number);
    case Property::Unit::Bytes:
      return *number >= 0x1p30 ? format_figure(*number / 0x1p30) + " GiB"
                               : format_figure(*number / 0x1p20) + " MiB";
    case Property::Unit::BytesPerSecond:
      return format_figure(*number / 1e9) + " GB/s";
    case Property::Unit::Flops:
      return format_figure(*number / 1e9) + " GFLOP/s";
    case Property::Unit::None:
      break;
  }
  return fmt::to_string(*number);
}

std::vector<RecordDifference> build_differences(const Sides& sides) {
  PropertyTable table(sides.size());
  for (std::size_t k = 0; k < sides.size(); ++k) {
    for (const Property& property : properties_of(sides[k]->sources[0].build)) table.set(k, property);
    for (const Case& one : sides[k]->cases) {
      if (!one.program || one.status != Status::Passed) continue;
      table.set(k, {{"program", one.key.workload, one.key.variant, "version"}, one.program->version});
      table.set(k, {{"program", one.key.workload, one.key.variant, "digest"}, one.program->digest});
    }
  }
  return std::move(table).differences();
}

std::vector<RecordDifference> machine_differences(const Sides& sides) {
  PropertyTable table(sides.size());
  for (std::size_t k = 0; k < sides.size(); ++k) {
    for (const Property& property : properties_of(sides[k]->record)) {
      // The first heads a column already, and the second is a few nanoseconds that no case depends on.
      if (property.path[0] != "name" && property.path[0] != "range_s") table.set(k, property);
    }
    for (const auto& [use, type] : sides[k]->sources[0].file_systems)
      table.set(k, {{"file_systems", use}, type});
  }
  std::vector<RecordDifference> differences = std::move(table).differences();
  std::erase_if(differences, [](const RecordDifference& one) {
    // Linux's count of the memory moves by a few pages from one boot to the next.
    if (one.name == "memory_bytes") return is_within(one, 1.005);
    return is_measured(one) && is_within(one, 1.1);
  });
  return differences;
}

bool is_measured(const RecordDifference& difference) {
  // Where Linux gives no top speed for the CPU, its clock is that of the moment.
  return difference.name == "cpu/clock_mhz" ||
         (difference.name.starts_with("ceilings/") && difference.unit != Property::Unit::None);
}

}  // namespace reprise
