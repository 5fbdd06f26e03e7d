#include "variants/subtraction/cpu/plain_steps.hpp"

#include <numeric>

#include "variants/subtraction/cpu/linear.hpp"
#include "variants/subtraction/cpu/search.hpp"

namespace reprise::subtraction {

PlainSteps::PlainSteps(const Setup<Subtraction>& setup, bool parallel)
    : Pipeline(setup),
      parallel_(parallel),
      states_(geometry.pixels()),
      vectors_(slots() * geometry.vectors_size()),
      products_(slots() * geometry.products_size()) {}

void PlainSteps::prepare() {
  if (pair.options.search)
    classify_pixels(pair.planes(), geometry, near_bad_reach(pair.options), parallel_, states_.data());
}

std::optional<Sky> PlainSteps::sky_of(const StampView& stamp, double sigmas) const {
  return measure_sky(stamp, sigmas);
}

Finds PlainSteps::search(std::span<const Side> sides, const SearchRule& rule) {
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

void PlainSteps::filter(double* out, const double* in, int count, const double* taps, int tap_count,
                        int stride) const {
  std::fill_n(out, count, 0.0);
  for (int t = 0; t < tap_count; ++t, in += stride) {
    for (int x = 0; x < count; ++x) out[x] += taps[t] * in[x];
  }
}

void PlainSteps::make_vectors(const Substamp& substamp, double* vectors) const {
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

void PlainSteps::multiply(const double* vectors, double* products) const {
  const std::ptrdiff_t count = geometry.vectors();
  const std::ptrdiff_t pitch = geometry.vector_pitch();
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    for (std::ptrdiff_t j = i; j < count; ++j) {
      products[i * count + j] = products[j * count + i] =
          std::transform_reduce(vectors + i * pitch, vectors + (i + 1) * pitch, vectors + j * pitch, 0.0);
    }
  }
}

void PlainSteps::fill(Substamps substamps) {
#pragma omp parallel for schedule(dynamic) if (parallel_)
  for (const Substamp& substamp : substamps) {
    make_vectors(substamp, vectors_of(substamp));
    multiply(vectors_of(substamp), products_of(substamp));
  }
}

std::vector<double> PlainSteps::lone_kernel_sums(Substamps substamps) {
  std::vector<double> sums(substamps.size());
#pragma omp parallel for if (parallel_)
  for (std::size_t k = 0; k < substamps.size(); ++k)
    sums[k] = lone_kernel_sum(geometry, products_of(substamps[k]));
  return sums;
}

std::optional<std::vector<double>> PlainSteps::solve_system(const double* system) {
  return solve_by_lu(system, geometry.unknowns());
}

std::optional<std::vector<double>> PlainSteps::solve(Substamps substamps) {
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

std::vector<double> PlainSteps::score(Substamps substamps, const std::vector<double>& solution) {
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

void PlainSteps::convolve_band(Side side, Output& output, Range band) const {
  const double* solution = output.solution.data();
  const Finisher finisher(pair.planes(), side, output.planes(), pair.options, solution[0]);
  const int pitch = geometry.cell + 2 * geometry.r;
  const Range all_rows = geometry.rows_of(band);
  for (int y = all_rows.first; y < all_rows.last; ++y) {
    geometry.for_frame_of_row(y, 0, 1, [&](std::size_t i) { finisher.finish_frame(i); });
  }
#pragma omp parallel if (parallel_)
  {
    std::vector<double> kernel(geometry.taps());
    std::vector<float> values(static_cast<std::size_t>(pitch) * pitch);
    std::vector<float> variances(values.size());
    std::vector<std::uint8_t> bad(values.size());
    const CellTile tile{values.data(), variances.data(), bad.data(), pitch};
#pragma omp for collapse(2) schedule(dynamic, 4)
    for (int j = band.first; j < band.last; ++j) {
      for (int i = 0; i < geometry.cells_x(); ++i) {
        make_kernel(geometry, {geometry, basis.data()}, solution, geometry.cell_centre(i, j), kernel.data());
        const Range columns = geometry.cell_columns(i);
        const Range rows = geometry.cell_rows(j);
        bool any_bad = false;
        for (int y = 0; y < rows.size() + 2 * geometry.r; ++y) {
          for (int x = 0; x < columns.size() + 2 * geometry.r; ++x) {
            const std::size_t source =
                geometry.index(columns.first - geometry.r + x, rows.first - geometry.r + y);
            any_bad = tile.load(y * pitch + x, finisher.convolved, source) || any_bad;
          }
        }
        for (int y = rows.first; y < rows.last; ++y) {
          for (int x = columns.first; x < columns.last; ++x) {
            Gathered sums = tile.gather<false>(kernel.data(), geometry.kernel_width(), x - columns.first,
                                               y - rows.first, finisher.variance_by_plain_kernel, any_bad);
            sums.model += geometry.background(solution, {x, y});
            finisher.finish(geometry.index(x, y), sums);
          }
        }
      }
    }
  }
}

std::vector<double> PlainSteps::final_scores(Substamps substamps, Output& output) {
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

ImageSums PlainSteps::sum_pixels(const Output& output, const ImageStatistics& bounds, Range rows) const {
  ImageSums sums;
  for (std::size_t i = geometry.index(0, rows.first); i < geometry.index(0, rows.last); ++i) {
    bounds.add_pixel(sums, output.difference.pixels[i], output.noise.pixels[i], output.mask.pixels[i]);
  }
  return sums;
}

ImageStatistics PlainSteps::measure(const Output& output) {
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
