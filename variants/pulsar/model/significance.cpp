#include "variants/pulsar/model/significance.hpp"

#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

namespace reprise::pulsar {
namespace {

// How many exponentials of rate 1, of rate 2 and so on make up the sum.
std::vector<double> rate_counts(Algorithm algorithm, int harmonics) {
  std::vector<double> counts(algorithm == Algorithm::Greedy ? 2 : 1, harmonics);
  for (int count = harmonics - 1; algorithm == Algorithm::Max && count > 0; --count) counts.push_back(count);
  return counts;
}

// exp(-sum) times the first terms of exp(sum)'s series, added from the last.
double log_chi_squared_tail(int harmonics, double sum) {
  if (sum < 1e-6) return 0;
  double series = 1;
  double factorial = 1;
  for (int k = 1; k < harmonics; ++k) {
    series = 1 + series * k / sum;
    factorial *= k;
  }
  return (harmonics - 1) * std::log(sum) + std::log(series / factorial) - sum;
}

// The tail is the integral of M(t) exp(-t sum) / (2 pi i t), where M generates the moments, along any path
// that crosses the real axis between 0 and 1. On a parabola through the saddle the integrand falls off like a
// Gaussian, so the trapezoid rule gives ten digits.
double log_tail_by_inversion(const std::vector<double>& counts, double sum) {
  const auto over_rates = [&](auto term) {
    decltype(term(1.0)) total{};
    for (std::size_t k = 0; k < counts.size(); ++k) total += counts[k] * term(static_cast<double>(k + 1));
    return total;
  };
  double saddle = 0.5;
  for (int halving = 2; halving < 50; ++halving) {
    const double slope = over_rates([&](double rate) { return 1 / (rate - saddle); }) - sum - 1 / saddle;
    saddle -= std::copysign(std::ldexp(1.0, -halving), slope);
  }
  const double width =
      1 / std::sqrt(over_rates([&](double rate) { return 1 / ((rate - saddle) * (rate - saddle)); }) +
                    1 / (saddle * saddle));
  constexpr double step = 0.2;
  // Far below the mean, a bent path would come too near the poles.
  const double bend =
      0.1 * std::pow(std::min(1.0, sum / over_rates([](double rate) { return 1 / rate; })), 4);
  double integral = 0.5;
  for (int point = 1; point < 4000; ++point) {
    const double u = point * step;
    const std::complex<double> shift = width * std::complex(bend * u * u, u);
    const auto log_ratio = -over_rates([&](double rate) { return std::log(1.0 - shift / (rate - saddle)); }) -
                           shift * sum - std::log(1.0 + shift / saddle);
    integral += (std::exp(log_ratio) * std::complex(2 * bend * u, 1.0)).imag();
    if (log_ratio.real() < -28) break;
  }
  const double log_peak =
      -over_rates([&](double rate) { return std::log1p(-saddle / rate); }) - saddle * sum - std::log(saddle);
  return std::min(0.0, log_peak + std::log(integral * step * width / std::numbers::pi));
}

template <class Falling>
double root_of(Falling falling, double guess) {
  std::uintmax_t iterations = 200;
  const auto [low, high] = boost::math::tools::bracket_and_solve_root(
      falling, guess, 2.0, /*rising=*/false, boost::math::tools::eps_tolerance<double>(40), iterations);
  return (low + high) / 2;
}

}  // namespace

void Moments::add_largest_of(int width) {
  for (int rate = 1; rate <= width; ++rate) {
    mean += 1.0 / rate;
    variance += 1.0 / (rate * rate);
  }
}

Moments noise_moments(Algorithm algorithm, int harmonics) {
  Moments moments;
  for (int harmonic = 1; harmonic <= harmonics; ++harmonic)
    moments.add_largest_of(algorithm == Algorithm::Max ? harmonic : (algorithm == Algorithm::Greedy ? 2 : 1));
  return moments;
}

double log_tail(Algorithm algorithm, int harmonics, double sum) {
  const std::vector<double> counts = rate_counts(algorithm, harmonics);
  return counts.size() == 1 || sum < 1e-6 ? log_chi_squared_tail(harmonics, sum)
                                          : log_tail_by_inversion(counts, sum);
}

double log_normal_tail(double sigma) {
  if (sigma < 35) return std::log(std::erfc(sigma / std::numbers::sqrt2) / 2);
  const double u = 1 / (sigma * sigma);
  return std::log((1 - u * (1 - 3 * u * (1 - 5 * u))) / (sigma * std::sqrt(2 * std::numbers::pi))) -
         sigma * sigma / 2;
}

double sigma_of_tail(double log_probability) {
  if (log_probability >= -std::numbers::ln2 - 1e-12) return 0;
  return root_of([&](double sigma) { return log_normal_tail(sigma) - log_probability; },
                 std::sqrt(-2 * log_probability));
}

double threshold_for(Algorithm algorithm, int harmonics, double sigma, double trials) {
  const double wanted = log_normal_tail(sigma) - std::log(trials);
  return root_of([&](double sum) { return log_tail(algorithm, harmonics, sum) - wanted; },
                 noise_moments(algorithm, harmonics).mean - wanted);
}

}  // namespace reprise::pulsar
