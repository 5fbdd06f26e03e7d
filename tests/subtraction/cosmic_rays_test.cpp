// That `reprise subtract` masks cosmic rays, and nothing that came through the telescope.
#include <set>

#include "tests/subtraction/trials.hpp"

namespace reprise::test {
namespace {

constexpr int places_across = 4;

// One of a grid of places, each far from the others and anywhere within its pixel.
PlacedSource place_on_grid(int k, Dice& dice) {
  const int row = k / places_across;
  return {50 + 80 * (k % places_across) + dice.between(0, 1), 50 + 80 * row + dice.between(0, 1)};
}

// A straight track of charge, which has spread by a Gaussian.
struct Hit {
  double x = 0;
  double y = 0;
  double length = 0;
  double angle = 0;
  double width = 0;  // At half height.
  double height = 0;

  void add_to(Image<float>& image, Dice& dice) const {
    const int reach = static_cast<int>(length / 2 + 3 * width) + 1;
    for (int j = static_cast<int>(y) - reach; j <= y + reach; ++j) {
      for (int i = static_cast<int>(x) - reach; i <= x + reach; ++i) {
        const double along = std::abs((i - x) * std::cos(angle) + (j - y) * std::sin(angle));
        const double across = (j - y) * std::cos(angle) - (i - x) * std::sin(angle);
        const double distance = std::hypot(std::max(along - length / 2, 0.0), across);
        const double charge = height * std::exp2(-std::pow(2 * distance / width, 2));
        image.at(i, j) += static_cast<float>(std::round(charge + std::sqrt(charge) * dice.normal()));
      }
    }
  }
};

class CosmicRays : public SubtractionTrials {
 protected:
  // The share of hits that leave an unmasked pixel over 6 sigma. Half are in each image.
  double share_missed(bool are_on_stars) {
    int count = 0;
    int missed = 0;
    for (unsigned seed = 0; seed < trial_count(8); ++seed) {
      Dice dice(seed);
      FieldRecipe recipe{.seed = seed,
                         .stars = 100,
                         .science_seeing = dice.scale_between(2.5, 6),
                         .template_seeing = dice.scale_between(2.5, 6),
                         .has_wings = seed % 2 == 1,
                         .sky = dice.scale_between(50, 2000)};
      std::vector<Hit> hits;
      for (int k = 0; k < places_across * places_across; k += are_on_stars ? 3 : 1) {
        const double seeing = k % 2 == 0 ? recipe.science_seeing : recipe.template_seeing;
        PlacedSource star = place_on_grid(k, dice);
        star.science_flux = star.template_flux = dice.scale_between(1e5, 1e6);
        if (are_on_stars) recipe.placed.push_back(star);
        hits.push_back({.x = star.x + dice.between(-0.5, 0.5) * seeing,
                        .y = star.y + dice.between(-0.5, 0.5) * seeing,
                        .length = std::max(dice.between(-5, 10), 0.0),
                        .angle = dice.between(0, std::numbers::pi),
                        .width = dice.between(1, seeing / 2),
                        .height = are_on_stars
                                      ? dice.scale_between(0.2, 3) * star.science_flux / (seeing * seeing)
                                      : dice.scale_between(20, 1000) * std::sqrt(recipe.sky)});
      }
      SimulatedPair field(recipe);
      for (std::size_t k = 0; k < hits.size(); ++k)
        hits[k].add_to(k % 2 == 0 ? field.science : field.template_image, dice);
      const Subtracted result = subtract(field, {"GAIN    = 1.0"});
      EXPECT_NEAR(field.new_flux_in(result.difference), recipe.new_flux,
                  0.03 * recipe.new_flux + 5 * field.aperture_noise())
          << seed;
      EXPECT_GT(result.usable_share(), 0.6) << seed;
      for (const Hit& hit : hits) {
        const auto is_near = [&](int x, int y) { return std::hypot(x - hit.x, y - hit.y) < 20; };
        ++count;
        missed += any_stands_out(result.sigmas(is_near)) ? 1 : 0;
      }
    }
    std::cout << missed << " of " << count << " hits were missed\n";
    return 1.0 * missed / count;
  }
};

TEST_F(CosmicRays, BlurredHitsAreMasked) { EXPECT_LT(share_missed(/*are_on_stars=*/false), 0.02); }

TEST_F(CosmicRays, HitsOnBrightStarsAreMasked) { EXPECT_LT(share_missed(/*are_on_stars=*/true), 0.05); }

// The places hold, in turn, a source on the sky, one on a galaxy, one beside a bright star, and a variable.
// Those of the last row have faded.
TEST_F(CosmicRays, RealSourcesAreNotMaskedAndKeepTheirFlux) {
  int count = 0;
  int masked = 0;
  int wrong = 0;
  std::set<unsigned> seeds{92, 103, 115, 161};  // In these, a bright star has changed by a few percent.
  for (unsigned seed = 0; seed < trial_count(12); ++seed) seeds.insert(seed);
  for (const unsigned seed : seeds) {
    Dice dice(seed);
    FieldRecipe recipe{.seed = seed,
                       .stars = 150,
                       .science_seeing = seed % 3 == 0 ? 2 : dice.scale_between(2, 6),
                       .template_seeing = seed % 3 == 1 ? 2 : dice.scale_between(2, 6),
                       .has_wings = seed % 2 == 1,
                       .sky = dice.scale_between(50, 2000)};
    const double seeing = std::max(recipe.science_seeing, recipe.template_seeing);
    std::vector<PlacedSource> changes;
    std::vector<double> host_fluxes;
    for (int k = 0; k < places_across * places_across; ++k) {
      PlacedSource change = place_on_grid(k, dice);
      PlacedSource host = change;
      host.science_flux = host.template_flux = k % 4 == 0 ? 0 : dice.scale_between(1e5, 1e6);
      if (k % 4 == 1) host.size = dice.between(3, 10);
      if (k % 4 != 3) host.x += dice.between(0.5, k % 4 == 1 ? 1 : 3) * seeing;
      (k < 12 ? change.science_flux : change.template_flux) = dice.scale_between(2e4, 1e6);
      recipe.placed.insert(recipe.placed.end(), {change, host});
      changes.push_back(change);
      host_fluxes.push_back(host.science_flux);
    }
    const SimulatedPair field(recipe);
    const Subtracted result = subtract(field, {"GAIN    = 1.0"});
    for (std::size_t k = 0; k < changes.size(); ++k) {
      const PlacedSource& change = changes[k];
      const auto is_near = [&](int x, int y) { return std::hypot(x - change.x, y - change.y) < 2 * seeing; };
      ++count;
      masked += result.is_any_masked(is_near) ? 1 : 0;
      const double flux = change.science_flux - change.template_flux;
      const double tolerance = 0.04 * std::abs(flux) + 0.02 * host_fluxes[k] + 5 * field.aperture_noise();
      const double found = field.flux_in(result.difference, change.x, change.y);
      if (std::abs(found - flux) < tolerance) continue;
      ++wrong;
      std::cout << "seed " << seed << ": " << found << " for " << flux << ' ' << result.warnings << '\n';
    }
  }
  std::cout << masked << " of " << count << " sources were masked, and " << wrong << " had a wrong flux\n";
  EXPECT_EQ(masked, 0);
  EXPECT_LT(wrong, 0.005 * count);
}

TEST_F(CosmicRays, AnAsteroidAmongTrailedStarsIsNotMasked) {
  for (unsigned seed = 0; seed < trial_count(4); ++seed) {
    Dice dice(seed);
    FieldRecipe recipe{
        .seed = seed, .stars = 0, .science_seeing = dice.between(2.2, 3.2), .new_flux = 2e5, .sky = 100};
    recipe.template_seeing = dice.between(1.45, 1.9) * recipe.science_seeing;
    const double angle = dice.between(0.3, 0.5) + seed * std::numbers::pi / 4;
    for (int k = 0; k < 80; ++k) {
      const PlacedSource star{dice.between(10, 330), dice.between(10, 330), 0, dice.scale_between(5e3, 4e5)};
      if (std::hypot(star.x - 170, star.y - 170) < 30) continue;
      recipe.placed.push_back(star);
      double along = -2.4 * recipe.science_seeing;
      for (const double share : {1, 8, 28, 56, 70, 56, 28, 8, 1}) {
        recipe.placed.push_back({star.x + along * std::cos(angle), star.y + along * std::sin(angle),
                                 star.template_flux * share / 256});
        along += 0.6 * recipe.science_seeing;
      }
    }
    const Subtracted result = subtract(SimulatedPair(recipe), {"GAIN    = 1.0"});
    EXPECT_FALSE(result.is_any_masked([](int x, int y) { return std::hypot(x - 170, y - 170) < 10; }))
        << seed;
  }
}

}  // namespace
}  // namespace reprise::test
