#include "variants/subtraction/cpu/steps.hpp"

#include <numeric>

#include "variants/subtraction/cpu/linear.hpp"
#include "variants/subtraction/cpu/search.hpp"

namespace reprise::subtraction {

CpuSteps::CpuSteps(const Pair& input, bool parallel)
    : Steps(input),
      parallel_(parallel),
      states_(geometry.pixels()),
      vectors_(slots() * geometry.vectors_size()),
      products_(slots() * geometry.products_size()) {}

void CpuSteps::prepare() {
  if (pair.options.search)
    classify_pixels(pair.planes(), geometry, near_bad_reach(pair.options), parallel_, states_.data());
}

Finds CpuSteps::search(std::span<const Side> sides, const SearchRule& rule) {
  Finds finds;
  for (const Side side : sides) finds[side].resize(geometry.stamps());
#pragma omp parallel for collapse(2) schedule(dynamic) if (parallel_)
  for (int k = 0; k < geometry.stamps(); ++k) {
    // NOLINTNEXTLINE(modernize-loop-convert): for collapse.
    for (std::size_t image = 0; image < sides.size(); ++image) {
      const StampView stamp(geometry, pair.planes()[sides[image]], states_.data(), k);
      if (const auto sky = sky_of(stamp, rule.sigmas)) finds[sides[image]][k] = find_stars(stamp, *sky, rule);
    }
  }
  return finds;
}

void CpuSteps::make_vectors(const Substamp& substamp, double* vectors) const {
  const Planes planes = pair.planes();
  const BasisView functions(geometry, basis.data());
  const int side = geometry.substamp_width();
  const int pixels = geometry.substamp_pixels();
  const int reach = geometry.r + geometry.s;
  const int patch_side = 2 * reach + 1;
  std::vector<double> patch;
  for (int y = substamp.centre.y - reach; y <= substamp.centre.y + reach; ++y) {
    for (int x = substamp.centre.x - reach; x <= substamp.centre.x + reach; ++x) {
      patch.push_back(planes[substamp.convolved].value(geometry.index(x, y)));
    }
  }
  std::vector<double> filtered_down(static_cast<std::size_t>(side) * patch_side);
  double* vector = vectors;
  for (int m = 0; m < geometry.vectors(); ++m, vector += geometry.vector_pitch()) {
    if (m < geometry.basis) {
      filter(filtered_down.data(), patch.data(), side * patch_side, functions.down(m),
             geometry.kernel_width(), patch_side);
      for (std::ptrdiff_t y = 0; y < side; ++y) {
        filter(vector + y * side, &filtered_down[y * patch_side], side, functions.across(m),
               geometry.kernel_width(), 1);
      }
      if (functions.less_first(m)) std::transform(vector, vector + pixels, vectors, vector, std::minus{});
    } else {
      for (int k = 0; k < pixels; ++k) vector[k] = substamp.plain_vector(geometry, planes, m, k);
    }
    std::fill(vector + pixels, vector + geometry.vector_pitch(), 0.0);
  }
}

void CpuSteps::fill(Substamps substamps) {
#pragma omp parallel for schedule(dynamic) if (parallel_)
  for (const Substamp& substamp : substamps) {
    make_vectors(substamp, vectors_of(substamp));
    multiply(vectors_of(substamp), products_of(substamp));
  }
}

std::vector<double> CpuSteps::lone_kernel_sums(Substamps substamps) {
  std::vector<double> sums(substamps.size());
#pragma omp parallel for if (parallel_)
  for (std::size_t k = 0; k < substamps.size(); ++k)
    sums[k] = lone_kernel_sum(geometry, products_of(substamps[k]));
  return sums;
}

std::optional<std::vector<double>> CpuSteps::solve(Substamps substamps) {
  const int unknowns = geometry.unknowns();
  const std::size_t pitch = system_pitch(unknowns);
  std::vector<int> vector_of(unknowns + 1);
  std::vector<double> terms(substamps.size() * pitch);  // For each substamp, each unknown's spatial term.
  for (int n = 0; n <= unknowns; ++n) {
    const Unknown unknown = geometry.unknown(n);
    vector_of[n] = unknown.vector;
    for (std::size_t k = 0; k < substamps.size(); ++k)
      terms[k * pitch + n] = geometry.kernel_term(unknown.term, substamps[k].centre);
  }
  std::vector<double> system(unknowns * pitch);
#pragma omp parallel for schedule(dynamic, 4) if (parallel_)
  for (int i = 0; i < unknowns; ++i) {
    double* row = &system[i * pitch];
    for (std::size_t k = 0; k < substamps.size(); ++k) {
      const double* products =
          products_of(substamps[k]) + static_cast<std::size_t>(vector_of[i]) * geometry.vectors();
      const double* term = &terms[k * pitch];
      const double row_term = term[i];
      for (int j = i; j <= unknowns; ++j) row[j] += products[vector_of[j]] * row_term * term[j];
    }
  }
  return solve_system(system.data());
}

std::vector<double> CpuSteps::score(Substamps substamps, const std::vector<double>& solution) {
  const Planes planes = pair.planes();
  std::vector<double> scores(substamps.size());
#pragma omp parallel for if (parallel_)
  for (std::size_t k = 0; k < substamps.size(); ++k) {
    const Substamp& substamp = substamps[k];
    std::vector<double> weights(geometry.basis);
    for (int m = 0; m < geometry.basis; ++m)
      weights[m] = geometry.coefficient(solution.data(), m, substamp.centre);
    std::vector<double> model(geometry.substamp_pixels());
    filter(model.data(), vectors_of(substamp), geometry.substamp_pixels(), weights.data(), geometry.basis,
           geometry.vector_pitch());
    const double background = geometry.background(solution.data(), substamp.centre);
    Moments sums;
    for (int i = 0; i < geometry.substamp_pixels(); ++i)
      substamp.add_to_score(sums, geometry, planes, i, model[i] + background);
    scores[k] = sums.sum / sums.count;
  }
  return scores;
}

std::vector<double> CpuSteps::final_scores(Substamps substamps, Output& output) {
  const OutputPlanes images = output.planes();
  std::vector<double> scores(substamps.size());
#pragma omp parallel for if (parallel_)
  for (std::size_t k = 0; k < substamps.size(); ++k) {
    Moments score;
    for (int i = 0; i < geometry.substamp_pixels(); ++i) {
      const Point at = substamps[k].pixel(geometry, i);
      add_to_final_score(score, images, geometry.index(at.x, at.y));
    }
    scores[k] = score.squares / score.count;
  }
  return scores;
}

ImageStatistics CpuSteps::measure(const Output& output) {
  // Fixed pieces, added in order, give the same sums on any number of threads.
  constexpr int rows_per_piece = 16;
  std::vector<ImageSums> sums(pieces(geometry.height, rows_per_piece));
  ImageStatistics statistics;
  for (int pass = 0; pass < image_passes; ++pass) {
#pragma omp parallel for if (parallel_)
    for (int k = 0; k < static_cast<int>(sums.size()); ++k) {
      sums[k] = sum_pixels(output, statistics,
                           {k * rows_per_piece, std::min((k + 1) * rows_per_piece, geometry.height)});
    }
    ImageSums all;
    for (const ImageSums& piece : sums) all += piece;
    if (!statistics.update(all, pair.options.statistics_sigmas)) break;
  }
  return statistics;
}

}  // namespace reprise::subtraction
