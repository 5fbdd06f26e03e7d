// The inner loops of a search, each by its definition.
#include <algorithm>
#include <array>

#include "variants/pulsar/cpu/search_steps.hpp"
#include "variants/pulsar/cpu/sums.hpp"
#include "variants/pulsar/search/factories.hpp"

namespace reprise::pulsar {
namespace {

class PlainSearchSteps final : public CpuSearchSteps {
 public:
  PlainSearchSteps(const PulsarSearch::Input& input, bool parallel)
      : CpuSearchSteps(input, parallel), sums_(parallel) {}

 private:
  float median_power(std::span<const Amplitude> window) const override {
    thread_local std::array<float, longest_block> powers{};
    float* const end = std::ranges::transform(window, powers.data(), &Amplitude::power).out;
    float* const upper = powers.data() + window.size() / 2;
    std::nth_element(powers.data(), upper, end);
    return window.size() % 2 == 1 ? *upper : (*std::max_element(powers.data(), upper) + *upper) / 2;
  }

  void flatten(const Ramp& ramp, Amplitude* spectrum) const override {
    for (int bin = ramp.bins.first; bin < ramp.bins.end; ++bin) ramp.normalise(spectrum[bin], bin);
  }

  void correlate(const Amplitude* spectrum, Bins bins, float* plane) const override {
    const Shape& shape = plan.sums.shape;
    for (int row = -shape.rows / 2; row <= shape.rows / 2; ++row) {
      for (int column = 2 * bins.first; column < 2 * bins.end; ++column)
        plane[shape.index({0, row, column})] =
            plane_power(spectrum, plan.bins(), plan.templates.row(std::abs(row)), row, column);
    }
  }

  Candidates find_candidates(const SumPlan& sums, const float* planes) override {
    return sums_.candidates(sums, planes);
  }

  PlainSums sums_;
};

}  // namespace

std::unique_ptr<SearchSteps> plain_search(const PulsarSearch::Input& input, bool parallel) {
  return std::make_unique<PlainSearchSteps>(input, parallel);
}

}  // namespace reprise::pulsar
