// The logic that the CPU and the GPU share, against closed forms.
#include <numeric>
#include <random>

#include "tests/subtraction/helpers.hpp"
#include "variants/subtraction/cpu/cholesky.hpp"
#include "variants/subtraction/cpu/fast_sky.hpp"
#include "variants/subtraction/cpu/linear.hpp"
#include "variants/subtraction/cpu/search.hpp"
#include "variants/subtraction/model/basis.hpp"

namespace reprise::test {
namespace {

using namespace subtraction;

TEST(Basis, OnlyTheFirstFunctionCarriesFlux) {
  const Geometry geometry = make_geometry(3056, 3056, Options{});
  EXPECT_EQ(std::tuple(geometry.basis, geometry.unknowns(), geometry.stamp, geometry.cells_x()),
            std::tuple(49, 292, 283, 145));
  const std::vector<double> values = make_basis({});
  ASSERT_EQ(values.size(), basis_size(geometry));
  const BasisView basis(geometry, values.data());
  for (int m = 0; m < geometry.basis; ++m)
    EXPECT_NEAR(std::accumulate(basis.image(m), basis.image(m) + 441, 0.0), m == 0 ? 1 : 0, 1e-12);
}

TEST(Geometry, OrdersTermsAsHotpantsDoes) {
  const std::array expected{1.0, 3.0, 9.0, 2.0, 6.0, 4.0};  // 1, Y, Y^2, X, XY, X^2
  for (int k = 0; k < 6; ++k) EXPECT_EQ(spatial_term(2, k, 2, 3), expected[k]);
  EXPECT_EQ(polynomial(2, std::array{1.0, 10.0, 100.0, 1e3, 1e4, 1e5}.data(), 2, 3), 462931);
}

TEST(Geometry, CellsAndFrameCoverEachPixelOnceInAnyBands) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const auto draw = [&](unsigned count) { return static_cast<int>(random() % count); };
    const int r = 1 + draw(12);
    const Geometry geometry = make_geometry(2 * r + 1 + draw(60), 2 * r + 1 + draw(60),
                                            KernelModel{.half_width = r, .cell = draw(30)});
    std::vector<int> writes(geometry.pixels());
    const int bands = 1 + draw(5);
    const double rows_in_wave = draw(40) / 7.0 + 0.1;
    for (int k = 0; k < bands; ++k) {
      const Range band = geometry.band_in_waves(k, bands, rows_in_wave);
      const Range rows = geometry.rows_of(band);
      for (int y = rows.first; y < rows.last; ++y) {
        for (int thread = 0; thread < 3; ++thread)
          geometry.for_frame_of_row(y, thread, 3, [&](std::size_t i) { ++writes[i]; });
      }
      for (int cell = band.first * geometry.cells_x(); cell < band.last * geometry.cells_x(); ++cell) {
        const Range across = geometry.cell_columns(cell % geometry.cells_x());
        const Range down = geometry.cell_rows(cell / geometry.cells_x());
        ASSERT_TRUE(down.first >= rows.first && down.last <= rows.last);
        for (int i = 0; i < across.size() * down.size(); ++i)
          ++writes[geometry.index(across.first + i % across.size(), down.first + i / across.size())];
      }
    }
    ASSERT_EQ(std::ranges::count(writes, 1), writes.size());
  }
}

TEST(Geometry, TakesEachKernelAtItsCellsCentreWhateverTheSide) {
  EXPECT_EQ(make_geometry(200, 200, KernelModel{}).cell_centre(1, 0), (Point{41, 20}));
  EXPECT_EQ(make_geometry(200, 200, KernelModel{.cell = 5}).cell_centre(1, 0), (Point{17, 12}));
}

TEST(Clipping, DropsOutliersForGoodAndIgnoresNan) {
  std::vector<double> values(40, 1);
  std::fill_n(values.begin(), 20, 3);
  values.insert(values.end(), {1000, 30, NAN});
  const Clipped clipped = clip(values, 3);
  EXPECT_EQ(std::pair(clipped.count, clipped.mean), std::pair(40.0, 2.0));
  EXPECT_DOUBLE_EQ(clipped.deviation, std::sqrt(40.0 / 39));
  EXPECT_EQ(clip(values, 3, 2).count, 41);
  EXPECT_EQ(clip(std::vector{5.0}, 3).deviation, no_deviation);
}

TEST(Solvers, FindAKnownSolution) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  for (const int unknowns : {1, 2, 7, 8, 33, 103}) {
    const std::size_t pitch = system_pitch(unknowns);
    std::vector<double> system(unknowns * pitch);
    std::vector<double> sample(unknowns + 1);
    for (int k = 0; k < 3 * unknowns; ++k) {
      sample[unknowns] = 0;
      for (int i = 0; i < unknowns; ++i)
        sample[unknowns] += (sample[i] = normal(random) * (1 + i * i)) * (i + 1);
      for (int i = 0; i < unknowns; ++i) {
        for (int j = i; j <= unknowns; ++j) system[i * pitch + j] += sample[i] * sample[j];
      }
    }
    for (const auto& solution :
         {solve_by_lu(system.data(), unknowns), CholeskySolver(unknowns).solve(system.data())}) {
      for (int i = 0; i < unknowns; ++i) EXPECT_NEAR(solution.value()[i], i + 1, 1e-6);
    }
  }
}

TEST(Search, MarksExactlyTheSquareAroundBadPixels) {
  PairOnDisk pair = pair_of(make_star_field({120, 110, 1}));
  for (Exposure& exposure : pair.exposures) std::ranges::fill(exposure.image.pixels, 10.0F);
  for (int k = 0; k < 20 * 10; ++k) pair.exposures[Science].image.at(45 + k % 20, 50 + k / 20) = 0;
  std::vector<State> states(pair.geometry().pixels());
  classify_pixels(pair.planes(), pair.geometry(), 5, false, states.data());
  EXPECT_EQ(std::ranges::count(states, State::Bad), 200);
  EXPECT_EQ(std::ranges::count(states, State::NearBad), 30 * 20 - 200);
  EXPECT_EQ(std::ranges::count(states, State::Border), 120 * 110 - 70 * 60);
}

TEST(Search, BothWaysGiveTheSameQuartiles) {
  for (const float step : {0.0F, 1.0F, 64.0F, 1e6F}) {
    PairOnDisk pair = pair_of(make_star_field({300, 300, 2}));
    pair.options.stamps_x = pair.options.stamps_y = 2;
    Exposure& science = pair.exposures[Science];
    science.detector.lower = -1000;
    for (float& pixel : science.image.pixels)
      pixel = (step > 0 ? std::round(pixel / step) * step : pixel) - 350;
    std::vector<State> states(pair.geometry().pixels());
    classify_pixels(pair.planes(), pair.geometry(), 5, false, states.data());
    const StampView stamp(pair.geometry(), pair.planes().science, states.data(), 3);
    const Sky sorted = measure_sky(stamp, 3).value();
    const Sky counted = measure_sky_by_histogram(stamp, 3).value();
    EXPECT_EQ(std::tuple(sorted.lower, sorted.median, sorted.upper),
              std::tuple(counted.lower, counted.median, counted.upper));
    if (step == 0) {
      EXPECT_NEAR((sorted.upper - sorted.lower) / 1.35, std::sqrt(350 + 25), 1.5);
    }
  }
}

TEST(Pixels, ANanNeitherTurnsTheFitNorEscapesTheMask) {
  PairOnDisk pair = pair_of(make_star_field({500, 400, 1}));
  const Difference clean = solve<Subtraction>("serial", pair);
  const Point star = clean.used.at(3);
  pair.exposures[Template].image.at(star.x + 18, star.y) =
      NAN;  // Outside the box, but within the kernel's reach.
  const Difference output = solve<Subtraction>("serial", pair);
  EXPECT_EQ(output.summary.convolved(), clean.summary.convolved());
  EXPECT_NEAR(output.summary.kernel_sum, clean.summary.kernel_sum, 2e-3);
  EXPECT_EQ(std::ranges::count(output.used, star), 0);
  EXPECT_EQ(output.mask.at(star.x + 18, star.y),
            bits::unusable | bits::bad | bits::spoiled | bits::not_finite);
  EXPECT_EQ(output.mask.at(star.x + 8, star.y), bits::touched);
  EXPECT_TRUE(std::ranges::all_of(output.difference.pixels, is_finite));
}

}  // namespace
}  // namespace reprise::test
