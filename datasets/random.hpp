// Random numbers that are the same to the last bit on every machine. They use only IEEE arithmetic, since
// neither the standard distributions nor libm promise that.
#pragma once

#include <array>
#include <cstdint>

namespace reprise {

/// Within a few units in the last place of std::exp and std::log.
double portable_exp(double x);
double portable_log(double x);
/// The cosine of an angle given in turns, within 1e-15.
double portable_cos_turns(double turns);

/// The numbers that belong to one item, such as a pixel or a star, whichever thread asks and when (Philox).
class Random {
 public:
  /// `purpose` keeps apart the sequences that one seed serves.
  Random(std::uint64_t seed, std::uint32_t purpose, std::uint64_t item);

  double uniform(double low = 0, double high = 1);
  /// Two independent standard normal deviates.
  std::array<double, 2> normal_pair();

 private:
  std::array<std::uint32_t, 2> key_;
  std::array<std::uint32_t, 4> counter_;
  std::array<std::uint32_t, 4> words_{};
  std::size_t used_ = 4;
};

}  // namespace reprise
