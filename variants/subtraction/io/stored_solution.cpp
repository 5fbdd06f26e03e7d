#include "variants/subtraction/io/stored_solution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "datasets/formats/fits.hpp"
#include "datasets/formats/fits_table.hpp"
#include "reprise/errors.hpp"

namespace reprise::subtraction {
namespace {

class SolutionReader {
 public:
  explicit SolutionReader(const Path& file) : file_(file), table_(read_last_table(file, most_values)) {}

  void take_model(Options& options) const {
    KernelModel& kernel = options.kernel;
    kernel.half_width = whole("FWKERN", 3, 2 * largest_half_width + 1) / 2;
    kernel.order = whole("CKORDER", 0, largest_order);
    options.background_order = whole("BGORDER", 0, largest_order);
    kernel.gaussians.resize(whole("NGAUSS", 1, 16));
    for (std::size_t k = 0; k < kernel.gaussians.size(); ++k)
      kernel.gaussians[k] = {whole(fmt::format("DGAUSS{}", k + 1), 0, 14),
                             number(fmt::format("SGAUSS{}", k + 1), 0.05, 1000)};
    const std::string units = table_.header.text("PHOTNORM").value_or("");
    if (units.empty() || std::string_view("tiu").find(units[0]) == std::string_view::npos) lacks("PHOTNORM");
    options.units = units[0] == 'u' ? std::nullopt : std::optional(units[0] == 't' ? Template : Science);
  }

  [[nodiscard]] std::vector<StoredRegion> regions(const Options& options) const {
    int basis = 0;
    for (const Gaussian& gaussian : options.kernel.gaussians) basis += terms_of_order(gaussian.degree);
    const int unknowns =
        1 + (basis - 1) * terms_of_order(options.kernel.order) + terms_of_order(options.background_order);
    std::vector<StoredRegion> all;
    for (const std::vector<double>& column : table_.columns) {
      // HOTPANTS counts the unknowns from 1.
      if (std::ssize(column) <= unknowns || !(column[1] > 0) ||
          !std::all_of(column.begin(), column.begin() + 1 + unknowns,
                       [](double value) { return std::isfinite(value); }))
        throw InputError(fmt::format("{}: region {} has no solution for the model in its header",
                                     file_.string(), all.size()));
      const std::string key = fmt::format("CONVOL{:02}", all.size());
      const std::string side = table_.primary.text(key).value_or("");
      if (side != "TEMPLATE" && side != "IMAGE") lacks(key);
      all.push_back({box(fmt::format("REGION{:02}", all.size())),
                     side == "IMAGE" ? Science : Template,
                     {column.begin() + 1, column.begin() + 1 + unknowns},
                     scores("SSSIG", "SSSCAT", all.size()),
                     scores("FSIG", "FSCAT", all.size())});
    }
    return all;
  }

 private:
  static constexpr std::size_t most_values = std::size_t{100} * (largest_basis + 2) * most_terms;

  [[noreturn]] void lacks(const std::string& key) const {
    throw InputError(
        fmt::format("{}: the key {} is missing or out of range, so this is no solution from -oki or -hki",
                    file_.string(), key));
  }

  [[nodiscard]] double number(const std::string& key, double low, double high) const {
    const double value = table_.header.number(key).value_or(NAN);
    if (std::isnan(value) || value < low || value > high) lacks(key);
    return value;
  }
  [[nodiscard]] int whole(const std::string& key, int low, int high) const {
    return static_cast<int>(number(key, low, high));
  }

  [[nodiscard]] Clipped scores(const char* mean, const char* scatter, std::size_t region) const {
    const auto value = [&](const char* key) {
      return table_.primary.number(fmt::format("{}{:02}", key, region));
    };
    return {.mean = value(mean).value_or(0), .deviation = value(scatter).value_or(no_deviation)};
  }

  [[nodiscard]] Box box(const std::string& key) const {
    static const std::regex form(R"(\[(\d{1,6}):(\d{1,6}),(\d{1,6}):(\d{1,6})\])");
    const std::string text = table_.primary.text(key).value_or("");
    std::smatch bounds;
    if (!std::regex_match(text, bounds, form)) lacks(key);
    return {std::stoi(bounds[1]) - 1, std::stoi(bounds[2]), std::stoi(bounds[3]) - 1, std::stoi(bounds[4])};
  }

  Path file_;
  FitsTable table_;
};

}  // namespace

std::vector<StoredRegion> read_solution(const Path& file, Options& options) {
  const SolutionReader reader(file);
  reader.take_model(options);
  return reader.regions(options);
}

}  // namespace reprise::subtraction
