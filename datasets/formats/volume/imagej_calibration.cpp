#include "datasets/formats/volume/imagej_calibration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace reprise {
namespace {

using Coefficients = std::array<double, 5>;

struct Curve {
  int number;
  const char* name;
  int coefficients;
  double (*at)(const Coefficients& c, double x);
};

double polynomial(const Coefficients& c, double x) {
  return c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * c[4])));
}

constexpr int optical_density = 21;

constexpr std::array curves{
    Curve{0, "straight line", 2, polynomial},
    Curve{1, "polynomial", 3, polynomial},
    Curve{2, "polynomial", 4, polynomial},
    Curve{3, "polynomial", 5, polynomial},
    Curve{4, "exponential", 2, [](const Coefficients& c, double x) { return c[0] * std::exp(c[1] * x); }},
    Curve{5, "power law", 2, [](const Coefficients& c, double x) { return c[0] * std::pow(x, c[1]); }},
    Curve{6, "logarithm", 2, [](const Coefficients& c, double x) { return c[0] * std::log(c[1] * x); }},
    Curve{7, "Rodbard curve", 4,
          [](const Coefficients& c, double x) {
            return c[3] + (c[0] - c[3]) / (1 + std::pow(x / c[2], c[1]));
          }},
    Curve{8, "gamma variate", 4,
          [](const Coefficients& c, double x) {
            return x > c[0] ? c[1] * std::pow(x - c[0], c[2]) * std::exp((c[0] - x) / c[3]) : 0;
          }},
    Curve{9, "shifted logarithm", 3,
          [](const Coefficients& c, double x) { return c[0] + c[1] * std::log(x - c[2]); }},
    Curve{10, "inverse Rodbard curve", 4,
          [](const Coefficients& c, double x) {
            const double odds = (x - c[0]) / (c[3] - x);
            return odds > 0 && std::isfinite(odds) ? c[2] * std::pow(odds, 1 / c[1]) : 0;
          }},
    Curve{11, "exponential with offset", 3,
          [](const Coefficients& c, double x) { return c[0] * std::exp(-c[1] * x) + c[2]; }},
    Curve{12, "Gaussian", 4,
          [](const Coefficients& c, double x) {
            return c[0] + (c[1] - c[0]) * std::exp(-std::pow((x - c[2]) / c[3], 2) / 2);
          }},
    Curve{13, "exponential recovery", 3,
          [](const Coefficients& c, double x) { return c[0] * (1 - std::exp(-c[1] * x)) + c[2]; }},
    Curve{optical_density, "optical density", 0,
          [](const Coefficients& /*c*/, double x) { return std::log10(255 / std::max(x, 0.5)); }}};

}  // namespace

Calibration imagej_calibration(const TextHeader& description, const Raster& page) {
  const auto* const curve = std::ranges::find(curves, description.number("cf", -1), &Curve::number);
  if (curve == curves.end() || page.stored.kind == 'f' ||
      page.bits > (curve->number == optical_density ? 8 : 16))
    return {};
  Coefficients c{};
  for (int k = 0; k < curve->coefficients; ++k) {
    const std::string key = fmt::format("c{}", k);
    if (!description.has(key)) description.reject(key, "");
    c[k] = description.number(key, 0);
  }
  // ImageJ adds 32768 to signed samples as it reads them, and its curve starts from that sum.
  const double shift = page.stored.kind == 'i' && page.bits == 16 ? 32768 : 0;
  const bool clipped = description.text("zeroclip") == "true";
  const bool inverted = curve->number == optical_density && page.zero_is_white;
  Calibration calibration = Calibration::linear(c[0] + c[1] * shift, c[1]);
  if (curve->number != 0 || clipped) {
    calibration.apply = [=](double stored) {
      const double value = curve->at(c, inverted ? 255 - stored : stored + shift);
      return clipped ? std::max(value, 0.0) : value;
    };
    calibration.formula = fmt::format("ImageJ's {} ({})", curve->name,
                                      fmt::join(c.begin(), c.begin() + curve->coefficients, ", "));
  }
  const std::string unit = description.text("vunit");
  if (calibration.apply && !unit.empty() && unit != "Gray Value")
    calibration.formula += ", in " + printable(unit);
  return calibration;
}

}  // namespace reprise
