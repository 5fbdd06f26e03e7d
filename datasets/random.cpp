#include "datasets/random.hpp"

#include <Random123/philox.h>

#include <cmath>
#include <numbers>

namespace reprise {
namespace {

std::uint32_t low_word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high_word(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32U); }

}  // namespace

double portable_exp(double x) {
  if (x < -700) return 0;
  const double power = std::floor(x * std::numbers::log2e + 0.5);
  const double rest = x - power * std::numbers::ln2;
  double series = 1;
  for (int term = 13; term > 0; --term) series = 1 + series * rest / term;
  return std::ldexp(series, static_cast<int>(power));
}

double portable_log(double x) {
  int power = 0;
  double mantissa = std::frexp(x, &power);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --power;
  }
  // log m = 2 atanh z
  const double z = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int term = 19; term > 0; term -= 2) series = series * (z * z) + 1.0 / term;
  return 2 * z * series + power * std::numbers::ln2;
}

double portable_cos_turns(double turns) {
  // cos x = sin(pi/2 - |x|), whose argument is at most pi/2.
  const double x = 2 * std::numbers::pi * (0.25 - std::abs(turns - std::floor(turns + 0.5)));
  double series = 1;
  for (int term = 21; term > 1; term -= 2) series = 1 - series * (x * x) * (1.0 / (term * (term - 1)));
  return x * series;
}

Random::Random(std::uint64_t seed, std::uint32_t purpose, std::uint64_t item)
    : key_{low_word(seed), high_word(seed)}, counter_{0, purpose, low_word(item), high_word(item)} {}

double Random::uniform(double low, double high) {
  if (used_ == words_.size()) {
    const auto block =
        r123::Philox4x32()({{counter_[0]++, counter_[1], counter_[2], counter_[3]}}, {{key_[0], key_[1]}});
    words_ = {block[0], block[1], block[2], block[3]};
    used_ = 0;
  }
  return low + (high - low) * ((words_[used_++] + 0.5) * 0x1p-32);
}

std::array<double, 2> Random::normal_pair() {
  while (true) {  // Marsaglia's polar method.
    const double x = uniform(-1, 1);
    const double y = uniform(-1, 1);
    const double square = x * x + y * y;
    if (square >= 1) continue;
    const double factor = std::sqrt(-2 * portable_log(square) / square);
    return {x * factor, y * factor};
  }
}

}  // namespace reprise
