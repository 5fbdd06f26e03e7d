// The tuned steps on the CPU: vector code for the inner loops, and an fp32 convolution by strips
// (cpu/strips.hpp). The multiply-adds of that convolution are the bound.
#include <numeric>
#include <utility>

#include "support/prefetch.hpp"
#include "variants/subtraction/cpu/cholesky.hpp"
#include "variants/subtraction/cpu/fast_sky.hpp"
#include "variants/subtraction/cpu/fast_statistics.hpp"
#include "variants/subtraction/cpu/steps.hpp"
#include "variants/subtraction/cpu/strips.hpp"

namespace reprise::subtraction {
namespace {

// One thread's work on one strip after another.
class StripSubtractor {
 public:
  StripSubtractor(const Geometry& geometry, const std::vector<double>& collapsed, const double* solution,
                  const Finisher& finisher)
      : geometry_(geometry), solution_(solution), finisher_(finisher), strip_(geometry, collapsed) {}

  void subtract(int strip) {
    strip_.move_to(strip);
    load();
    for (int cell = strip_.cells.first; cell < strip_.cells.last; ++cell) {
      prefetch_for(cell);
      convolve(cell);
    }
    for (int y = strip_.rows.first; y < strip_.rows.last; ++y) finish_row(y);
  }

 private:
  void load() {
    const Plane image = finisher_.convolved;
    if (std::exchange(has_bad_, false)) {
      std::ranges::fill(column_has_bad_, 0.0F);
      std::ranges::fill(bad_, 0.0F);
    }
    strip_.for_input_rows([&](std::ptrdiff_t at, std::size_t first, int count) {
      if (const std::size_t later = first + 4 * geometry_.index(0, 1); later + count <= geometry_.pixels())
        prefetch(image.pixels + later, count);
      if (!simd::load_pairs(image, first, count, &pairs_[2 * at])) return;
      has_bad_ = true;
      for (int x = 0; x < count; ++x) bad_[at + x] = image.flags(first + x) != 0 ? 1 : 0;
      for (int x = 0; x < count; ++x) column_has_bad_[x] += bad_[at + x];
    });
    if (std::exchange(touches_bad_, false)) std::ranges::fill(bad_shares_, 0.0F);
  }

  // Memory is idle while a cell is convolved, so it fetches what finishing the cell will touch.
  void prefetch_for(int cell) const {
    const Range columns = geometry_.cell_columns(cell);
    for (int y = strip_.rows.first; y < strip_.rows.last; ++y) {
      const std::size_t first = geometry_.index(columns.first, y);
      prefetch(finisher_.other.pixels + first, columns.size());
      prefetch(finisher_.out.difference + first, columns.size());
      prefetch(finisher_.out.noise + first, columns.size());
      prefetch(finisher_.out.mask + first, columns.size());
    }
  }

  void convolve(int cell) {
    const std::vector<double>& kernel = strip_.make_kernel(cell);
    simd::make_tap_pairs(kernel.data(), geometry_.taps(), !finisher_.variance_by_plain_kernel,
                         tap_pairs_.data());
    strip_.correlate_pairs(cell, sums_, pairs_, tap_pairs_);
    if (!has_bad_) return;

    const Range own = geometry_.cell_columns(cell);
    const auto read =
        std::span(column_has_bad_).subspan(own.first - strip_.columns.first, own.size() + 2 * geometry_.r);
    if (std::ranges::max(read) == 0) return;
    touches_bad_ = true;
    const double whole = std::transform_reduce(kernel.begin(), kernel.end(), 0.0, std::plus{},
                                               [](double tap) { return std::abs(tap); });
    std::ranges::transform(kernel, taps_.begin(), [&](double tap) {
      return static_cast<float>(std::abs(tap) / whole) + least_weight;
    });
    strip_.correlate(cell, bad_shares_, bad_, taps_);
    for (int y = strip_.rows.first; y < strip_.rows.last; ++y) {
      std::fill_n(&bad_shares_[strip_.offset(own.last, y)], simd::overrun, 0.0F);
    }
  }

  // Horner's rule in x, for a whole row at once.
  void make_background(int y) {
    const Geometry geometry = geometry_;
    const Range columns = strip_.columns;
    const double* coefficient = solution_ + geometry.unknowns();
    std::ranges::fill(row_, 0.0);
    for (int terms_in_y = 1; terms_in_y <= geometry.background_order + 1; ++terms_in_y) {
      double in_y = 0;
      for (int q = 0; q < terms_in_y; ++q) in_y = in_y * geometry.scaled_y(y) + *--coefficient;
      for (int x = 0; x < columns.size(); ++x)
        row_[x] = row_[x] * geometry.scaled_x(columns.first + x) + in_y;
    }
  }

  // First as if every pixel were clean, in loops that vectorise; then again for the few that are not.
  void finish_row(int y) {
    const Finisher finisher = finisher_;
    const int count = strip_.columns.size();
    const std::ptrdiff_t at = strip_.offset(strip_.columns.first, y);
    const std::size_t first = geometry_.index(strip_.columns.first, y);
    make_background(y);
    const bool all_pixels = simd::finish_as_clean(finisher, first, count, &sums_[2 * at], row_.data()) ||
                            finisher.out.convolved != nullptr;
    for (int x = 0; (all_pixels || touches_bad_) && x < count; ++x) {
      if (all_pixels || bad_shares_[at + x] > 0)
        finisher.finish(first + x, {row_[x], sums_[2 * (at + x) + 1], bad_shares_[at + x]});
    }
  }

  const Geometry& geometry_;
  const double* solution_;
  const Finisher& finisher_;
  HostStrip strip_;
  bool touches_bad_ = false;
  bool has_bad_ = false;
  std::vector<float> bad_ = strip_.make_tile<float>();
  std::vector<float> bad_shares_ = bad_;
  std::vector<float> pairs_ = std::vector<float>(2 * bad_.size());  // Values and variances.
  std::vector<float> sums_ = pairs_;
  std::vector<float> tap_pairs_ = std::vector<float>(std::size_t{2} * geometry_.taps());
  std::vector<float> column_has_bad_ = std::vector<float>(strip_.pitch());
  std::vector<double> row_ = std::vector<double>(strip_.pitch());
  std::vector<float> taps_ = std::vector<float>(geometry_.taps());
};

class FastCpuSteps final : public CpuSteps {
 public:
  explicit FastCpuSteps(const Pair& input)
      : CpuSteps(input, /*parallel=*/true), solver_(geometry.unknowns()) {}

 private:
  [[nodiscard]] std::optional<Sky> sky_of(const StampView& stamp, double sigmas) const override {
    return measure_sky_by_histogram(stamp, sigmas);
  }
  void filter(double* out, const double* in, int count, const double* taps, int tap_count,
              int stride) const override {
    simd::filter(out, in, count, taps, tap_count, stride);
  }
  void multiply(const double* vectors, double* products) const override {
    simd::multiply(vectors, geometry.vectors(), geometry.vector_pitch(), products);
  }
  // An element of the system is a sum over the substamps, of one of their products times two spatial terms.
  // So each pair of terms gives a weighted sum of the whole tables of products.
  std::optional<std::vector<double>> solve(Substamps substamps) override {
    const int terms = geometry.kernel_terms();
    const auto count = static_cast<int>(substamps.size());
    const std::size_t size = geometry.products_size();
    const std::vector<double> spatial = spatial_terms(geometry, substamps);
    tables_.resize(count * size);
    sums_.resize(size * terms * terms);
    const auto sum_for = [&](int first, int second) {
      return &sums_[(std::min(first, second) * terms + std::max(first, second)) * size];
    };
    const int unknowns = geometry.unknowns();
    const std::size_t pitch = system_pitch(unknowns);
    std::vector<Unknown> columns(unknowns + 1);
    for (int n = 0; n <= unknowns; ++n) columns[n] = geometry.unknown(n);
    std::vector<double> system(unknowns * pitch);
#pragma omp parallel
    {
#pragma omp for
      for (int k = 0; k < count; ++k) std::copy_n(products_of(substamps[k]), size, &tables_[k * size]);
      std::vector<double> weights(count);
#pragma omp for schedule(dynamic)
      for (int both = 0; both < terms * terms; ++both) {
        const int first = both / terms;
        const int second = both % terms;
        if (second < first) continue;
        for (int k = 0; k < count; ++k) weights[k] = spatial[k * terms + first] * spatial[k * terms + second];
        simd::filter(sum_for(first, second), tables_.data(), static_cast<int>(size), weights.data(), count,
                     static_cast<int>(size));
      }
#pragma omp for schedule(static, 4)
      for (int i = 0; i < unknowns; ++i) {
        for (int j = i; j <= unknowns; ++j)
          system[i * pitch + j] = sum_for(
              columns[i].term, columns[j].term)[columns[i].vector * geometry.vectors() + columns[j].vector];
      }
    }
    return solve_system(system.data());
  }
  std::optional<std::vector<double>> solve_system(const double* system) override {
    return solver_.solve(system);
  }

  void convolve(Side side, Output& output) override {
    const double* solution = output.solution.data();
    const Finisher finisher(pair.planes(), side, output.planes(), pair.options, solution[0]);
    const std::vector<double> collapsed = collapse_basis(geometry, {geometry, basis.data()}, solution);
#pragma omp parallel
    {
      StripSubtractor subtractor(geometry, collapsed, solution, finisher);
      // The frame goes first and by blocks of rows, so that all threads share the first touch of the output.
#pragma omp for nowait
      for (int y = 0; y < geometry.height; ++y)
        geometry.for_frame_of_row(y, 0, 1, [&](std::size_t i) { finisher.finish_frame(i); });
#pragma omp for schedule(dynamic, 2)
      for (int strip = 0; strip < HostStrip::count(geometry); ++strip) subtractor.subtract(strip);
    }
  }

  ImageStatistics measure(const Output& output) override {
    statistics_ = std::make_unique<FastStatistics>(output, pair.options.statistics_sigmas);
    return CpuSteps::measure(output);
  }

  [[nodiscard]] ImageSums sum_pixels(const Output& /*output*/, const ImageStatistics& bounds,
                                     Range rows) const override {
    return statistics_->sum(bounds, rows);
  }

  CholeskySolver solver_;
  HostArray<double> tables_;
  HostArray<double> sums_;
  std::unique_ptr<FastStatistics> statistics_;
};

}  // namespace

std::unique_ptr<Steps> Subtraction::cpu_steps(const Input& input, Output& /*output*/) {
  return std::make_unique<FastCpuSteps>(input);
}

}  // namespace reprise::subtraction
