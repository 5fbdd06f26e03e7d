#include "datasets/random.hpp"

#include <cmath>
#include <numbers>

namespace reprise {
namespace {

std::uint32_t low_word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high_word(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32U); }

// Philox4x32-10, of Salmon, Moraes, Dror and Shaw. The standard library has it only from C++26.
std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> words, std::array<std::uint32_t, 2> key) {
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * words[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * words[2];
    words = {high_word(second) ^ words[1] ^ key[0], low_word(second), high_word(first) ^ words[3] ^ key[1],
             low_word(first)};
    key = {key[0] + 0x9E3779B9U, key[1] + 0xBB67AE85U};
  }
  return words;
}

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
    words_ = philox(counter_, key_);
    ++counter_[0];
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
