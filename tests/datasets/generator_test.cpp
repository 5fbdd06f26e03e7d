#include <omp.h>

#include <cmath>

#include "datasets/generators/dead_leaves.hpp"
#include "datasets/generators/star_field.hpp"
#include "datasets/random.hpp"
#include "harness/digest.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

TEST(Random, PortableFunctionsMatchLibm) {
  for (int step = -400; step <= 400; ++step) {
    const double x = step * 0.0937;
    EXPECT_NEAR(portable_exp(x) / std::exp(x), 1, 1e-14);
    EXPECT_NEAR(portable_log(std::exp(x)), x, 1e-14);
  }
}

TEST(Random, IsPhilox) {
  // The published answer for a key and counter of 0.
  EXPECT_EQ(Random(0, 0, 0).uniform(), (0x6627e8d5 + 0.5) * 0x1p-32);
}

TEST(Random, NormalDeviatesHaveTheRightMoments) {
  constexpr int count = 200000;
  double sum = 0;
  double squares = 0;
  double fourths = 0;
  double products = 0;
  for (int item = 0; item < count; ++item) {
    const auto [x, y] = Random(3, 1, item).normal_pair();
    sum += x;
    squares += y * y;
    fourths += x * x * x * x;
    products += x * y;
  }
  EXPECT_NEAR(sum / count, 0, 0.01);
  EXPECT_NEAR(squares / count, 1, 0.015);
  EXPECT_NEAR(fourths / count, 3, 0.1);
  EXPECT_NEAR(products / count, 0, 0.01);
}

// A change to these bytes makes old timings incomparable, so it must raise the workloads' versions.
TEST(StarField, HasTheSameBytesOnEveryMachineAndThreadCount) {
  const auto digest = [](std::uint64_t seed, int threads) {
    const int before = omp_get_max_threads();
    omp_set_num_threads(threads);
    const StarField field = make_star_field({301, 203, seed});
    omp_set_num_threads(before);
    return Digest().add(field.science.pixels).add(field.template_image.pixels).hex();
  };
  EXPECT_EQ(digest(1, 1), "0cffcfa13b575300");
  EXPECT_EQ(digest(1, 3), digest(1, 1));
  EXPECT_NE(digest(2, 1), digest(1, 1));
}

TEST(StarField, HasSaturatedStars) {
  const StarField field = make_star_field({400, 400, 1});
  EXPECT_GT(std::ranges::count(field.science.pixels, simulated_saturation), 0);
  EXPECT_EQ(std::ranges::max(field.template_image.pixels), simulated_saturation);
}

TEST(DeadLeaves, AreTheSameBytesEverywhere) {
  EXPECT_EQ(Digest().add(dead_leaves(90, 70, 1, 1, 0).pixels).hex(), "0f4d14b0869a119b");
}

}  // namespace
}  // namespace reprise::test
