// No step in any direction improves a least-squares fit. So this takes the best step along the gradient, and
// measures how much the sum of squares falls.
#include "variants/subtraction/alard/fit_check.hpp"

#include <numeric>

#include "variants/subtraction/model/basis.hpp"
#include "variants/subtraction/model/substamp.hpp"

namespace reprise::subtraction {
namespace {

double sum_of_squares(const std::vector<double>& values) {
  return std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0);
}

class Model {
 public:
  explicit Model(const Pair& input)
      : geometry_(input.geometry()), planes_(input.planes()), basis_(make_basis(input.options.kernel)) {}

  // The pixels of the image that is to be matched.
  [[nodiscard]] std::vector<double> target(const Substamp& substamp) const {
    std::vector<double> pixels(geometry_.substamp_pixels());
    for (int k = 0; k < std::ssize(pixels); ++k)
      pixels[k] = substamp.plain_vector(geometry_, planes_, geometry_.target_vector(), k);
    return pixels;
  }

  [[nodiscard]] std::vector<double> predict(const Substamp& substamp,
                                            const std::vector<double>& solution) const {
    std::vector<double> kernel(geometry_.taps());
    make_kernel(geometry_, {geometry_, basis_.data()}, solution.data(), substamp.centre, kernel.data());
    std::vector<double> pixels(geometry_.substamp_pixels());
    for (int k = 0; k < std::ssize(pixels); ++k)
      pixels[k] = geometry_.background(solution.data(), substamp.pixel(geometry_, k));
    for_each_term(substamp, [&](int k, int tap, double value) { pixels[k] += kernel[tap] * value; });
    return pixels;
  }

  // For each unknown, adds the product of the residuals with the prediction's derivative by that unknown.
  void add_gradient(const Substamp& substamp, const std::vector<double>& residuals,
                    std::vector<double>& gradient) const {
    std::vector<double> by_tap(geometry_.taps());
    for_each_term(substamp, [&](int k, int tap, double value) { by_tap[tap] += residuals[k] * value; });
    const BasisView basis(geometry_, basis_.data());
    for (int n = 0; n < geometry_.unknowns(); ++n) {
      const auto [vector, term] = geometry_.unknown(n);
      if (vector < geometry_.basis) {
        gradient[n] += geometry_.kernel_term(term, substamp.centre) *
                       std::transform_reduce(by_tap.begin(), by_tap.end(), basis.image(vector), 0.0);
        continue;
      }
      for (int k = 0; k < std::ssize(residuals); ++k)
        gradient[n] += residuals[k] * substamp.plain_vector(geometry_, planes_, vector, k);
    }
  }

 private:
  // Calls `visit(k, tap, value)` with the value that each tap of a kernel meets at each pixel k of the
  // substamp.
  template <class Visit>
  void for_each_term(const Substamp& substamp, Visit visit) const {
    const Plane convolved = planes_[substamp.convolved];
    const int r = geometry_.r;
    for (int k = 0; k < geometry_.substamp_pixels(); ++k) {
      const Point at = substamp.pixel(geometry_, k);
      for (int y = at.y - r, tap = 0; y <= at.y + r; ++y) {
        for (int x = at.x - r; x <= at.x + r; ++x) visit(k, tap++, convolved.value(geometry_.index(x, y)));
      }
    }
  }

  Geometry geometry_;
  Planes planes_;
  std::vector<double> basis_;
};

}  // namespace

Check check_least_squares(const Pair& input, const Difference& output) {
  const Geometry geometry = input.geometry();
  Check check{
      .name = "fit_improvable",
      .value = 1,
      .limit = 1e-6,
      .why = "the share of the squared residuals that a further step removes; rounding leaves far less"};
  if (std::ssize(output.used) < geometry.kernel_terms() ||
      std::ranges::any_of(output.used,
                          [&](Point centre) { return geometry.in_border(centre.x, centre.y); })) {
    check.where = "the list of substamps, which cannot determine the kernel";
    return check;
  }
  const Model model(input);
  const auto substamp_at = [&](Point centre) {
    return Substamp{.centre = centre, .convolved = output.summary.convolved()};
  };
  std::vector<double> gradient(geometry.unknowns());
  double squares = 0;
  for (const Point centre : output.used) {
    std::vector<double> residuals = model.target(substamp_at(centre));
    squares += 1e-12 * sum_of_squares(residuals);  // Two equal images leave nothing but rounding.
    std::ranges::transform(residuals, model.predict(substamp_at(centre), output.solution), residuals.begin(),
                           std::minus{});
    squares += sum_of_squares(residuals);
    model.add_gradient(substamp_at(centre), residuals, gradient);
  }
  double curvature = 0;
  for (const Point centre : output.used)
    curvature += sum_of_squares(model.predict(substamp_at(centre), gradient));
  const double slope = sum_of_squares(gradient);
  check.value = slope == 0 ? 0 : slope / curvature * slope / squares;
  return check;
}

}  // namespace reprise::subtraction
