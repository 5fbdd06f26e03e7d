#include "variants/pulsar/model/templates.hpp"

#include <boost/math/quadrature/gauss.hpp>
#include <complex>
#include <numbers>

namespace reprise::pulsar {
namespace {

using Complex = std::complex<double>;
using std::numbers::pi;

// The response `d` bins from the signal's mean place, with time counted from the middle of the observation:
// the integral of exp(i pi (z v^2 - 2 d v)) over v from -1/2 to 1/2. It is even in d.
class Response {
 public:
  Response(int z, int reach) : z_(z) {
    for (int step = 0; z > 0 && step < z + 2 * reach; ++step) {
      fresnel_.push_back(fresnel_.back() + boost::math::quadrature::gauss<double, 20>::integrate(
                                               [&](double s) { return std::polar(1.0, pi * s * s / z); },
                                               step / 2.0, (step + 1) / 2.0));
    }
  }

  [[nodiscard]] Complex at(int half_bins) const {
    const double d = half_bins / 2.0;
    if (z_ == 0) return half_bins % 2 == 0 ? (half_bins == 0 ? 1 : 0) : std::sin(pi * d) / (pi * d);
    return std::polar(1.0 / z_, -pi * d * d / z_) * (up_to(z_ - half_bins) + up_to(z_ + half_bins));
  }

 private:
  [[nodiscard]] Complex up_to(int steps) const { return steps < 0 ? -fresnel_[-steps] : fresnel_[steps]; }

  int z_;
  std::vector<Complex> fresnel_{0.0};  // The integral of exp(i pi s^2 / z), from 0 to each half of a bin.
};

}  // namespace

Templates::Templates(int last_row, bool unit_gain)
    : reach(template_reach(last_row)), taps(std::size_t{1} * (last_row + 1) * pitch(), Tap{}) {
  for (int number = 0; number <= last_row; ++number) {
    const int own_reach = template_reach(number);
    const Response response(2 * number, own_reach);
    Tap* const centre = &taps[std::size_t{1} * number * pitch() + reach];
    for (const int half : {0, 1}) {
      double gain = 0;
      for (int offset = half - own_reach; offset < half + own_reach; ++offset)
        gain += std::norm(response.at(2 * offset - half));
      for (int offset = half - own_reach; offset < half + own_reach; ++offset) {
        // The sign moves the origin of time to the middle.
        const Complex weight = std::conj(response.at(2 * offset - half)) * (offset % 2 == 0 ? 1.0 : -1.0) /
                               (unit_gain ? std::sqrt(gain) : 1.0);
        (half == 0 ? centre[offset].whole : centre[offset].half) =
            Amplitude{static_cast<float>(weight.real()), static_cast<float>(weight.imag())};
      }
    }
  }
}

}  // namespace reprise::pulsar
