// The four harmonic sums, term by term. Every variant adds the same terms in the same order in single
// precision, so all agree to the last bit.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "support/host_device.hpp"

namespace reprise::pulsar {

enum class Algorithm : char {
  Presto,  ///< Equation 1. A cell is the place of the highest harmonic, and the others lie at fractions of
           ///< it.
  Max,     ///< A cell is the fundamental's bin n. Harmonic i is the largest of the i powers from bin i n.
  Bin,     ///< Harmonic i is bin i n.
  Greedy,  ///< Harmonic i is the larger of two neighbours, and the choice shifts all later ones.
  Plane,   ///< Equation 1 over rows of acceleration too.
};

constexpr int most_harmonics = 32;
constexpr int most_stages = 6;

constexpr bool is_fractional(Algorithm algorithm) {
  return algorithm == Algorithm::Presto || algorithm == Algorithm::Plane;
}

/// Returns `action(tag)`, where `tag()` is the algorithm as a constant.
template <class Action>
decltype(auto) with_algorithm(Algorithm algorithm, Action action) {
  using enum Algorithm;
  if (algorithm == Presto) return action(std::integral_constant<Algorithm, Presto>{});
  if (algorithm == Max) return action(std::integral_constant<Algorithm, Max>{});
  if (algorithm == Bin) return action(std::integral_constant<Algorithm, Bin>{});
  if (algorithm == Greedy) return action(std::integral_constant<Algorithm, Greedy>{});
  return action(std::integral_constant<Algorithm, Plane>{});
}

struct Place {
  int series = 0;
  int row = 0;  ///< Rows count from the middle one, which has no acceleration.
  int cell = 0;
};

/// A batch of spectra, or of planes with an odd number of rows. A line is one row of one series.
struct Shape {
  int series = 1;
  int rows = 1;
  int columns = 0;

  [[nodiscard]] constexpr int lines() const { return series * rows; }
  [[nodiscard]] constexpr std::int64_t cells() const { return std::int64_t{lines()} * columns; }
  [[nodiscard]] constexpr int line_of(int in_series, int row) const {
    return in_series * rows + rows / 2 + row;
  }
  [[nodiscard]] constexpr std::int64_t index(Place place) const {
    return std::int64_t{line_of(place.series, place.row)} * columns + place.cell;
  }
  [[nodiscard]] constexpr Place place(int line, int cell) const {
    return rows == 1 ? Place{line, 0, cell} : Place{line / rows, line % rows - rows / 2, cell};
  }
};

/// A number of harmonics at which the sum is tested.
struct Stage {
  int harmonics = 0;
  int first = 0;  ///< Below this cell, the terms are not independent or not wanted.
  int end = 0;    ///< From this cell on, a harmonic is past the range. It never grows from stage to stage.
  float threshold = 0;
  float mean = 0;  ///< The sum's mean on noise.
  float inverse_deviation = 0;

  [[nodiscard]] constexpr float snr(float sum) const { return (sum - mean) * inverse_deviation; }
};

/// Stage s has 2^s harmonics, but the last of a whole-bin sum may have fewer.
struct SumPlan {
  Algorithm algorithm = Algorithm::Presto;
  Shape shape;
  int count = 0;
  std::array<Stage, most_stages> stages;

  [[nodiscard]] constexpr int harmonics() const { return stages[count - 1].harmonics; }
  [[nodiscard]] constexpr const Stage& stage_of(int harmonics) const {
    int stage = 0;
    while (stage + 1 < count && stages[stage].harmonics < harmonics) ++stage;
    return stages[stage];
  }
  [[nodiscard]] constexpr SumPlan for_series(int series) const {
    SumPlan part = *this;
    part.shape.series = series;
    return part;
  }
};

/// Where equation 1's term lies, in 32nds of the cell: 32, 16, 8, 24, 4, 12, 20, 28, 2 and so on.
constexpr int fraction_of(int term) {
  const int octave = (term >= 2 ? 1 : 0) + (term >= 4 ? 1 : 0) + (term >= 8 ? 1 : 0) + (term >= 16 ? 1 : 0);
  return term == 0 ? 32 : (2 * (term - (1 << octave)) + 1) * (16 >> octave);
}

/// PRESTO rounds halves up in columns, and away from zero in rows.
constexpr int column_at(int cell, int fraction) {
  return static_cast<int>((std::int64_t{cell} * fraction + 16) >> 5);
}
constexpr int row_at(int row, int fraction) {
  return row < 0 ? -column_at(-row, fraction) : column_at(row, fraction);
}

struct Columns {
  int first = 0;
  int last = 0;
};

/// All that a term can read for these cells. Greedy's may end one past the spectrum.
template <Algorithm A>
constexpr Columns columns_of(int term, Columns cells) {
  if (is_fractional(A))
    return {column_at(cells.first, fraction_of(term)), column_at(cells.last, fraction_of(term))};
  const int harmonic = term + 1;
  const int reach = A == Algorithm::Bin ? 0 : (A == Algorithm::Max ? term : harmonic);
  return {harmonic * cells.first, harmonic * cells.last + reach};
}

struct Term {
  int column = 0;
  float power = 0;
};

/// One cell's sum so far.
struct Walk {
  float sum = 0;
  int drift = 0;  ///< How often Greedy has taken the upper bin.

  /// Adds the next term, counted from 0. `read(row, column)` gives a power of the place's series.
  template <Algorithm A, class Read>
  constexpr Term add(int term, Place place, int columns, const Read& read) {
    Term chosen{columns_of<A>(term, {place.cell, place.cell}).first + drift, 0};
    if constexpr (A == Algorithm::Greedy) {
      // AstroAccelerate's rule for the two ends.
      if (chosen.column < 2 || chosen.column > columns - 4) return chosen;
    }
    chosen.power = read(A == Algorithm::Plane ? row_at(place.row, fraction_of(term)) : 0, chosen.column);
    const int first = chosen.column;
    const int others = A == Algorithm::Max ? term : (A == Algorithm::Greedy ? 1 : 0);
    for (int other = 1; other <= others; ++other) {
      const float power = read(0, first + other);
      chosen.column = power > chosen.power ? first + other : chosen.column;
      chosen.power = std::max(chosen.power, power);
    }
    if constexpr (A == Algorithm::Greedy) drift += chosen.column - first;
    sum += chosen.power;
    return chosen;
  }
};

/// The powers of one series, in a batch that has one series after another.
class SeriesView {
 public:
  constexpr SeriesView(const float* powers, const Shape& shape, int series)
      : middle_(powers + shape.index({series, 0, 0})), columns_(shape.columns) {}
  constexpr float operator()(int row, int column) const {
    return middle_[std::int64_t{row} * columns_ + column];
  }

  [[nodiscard]] constexpr SeriesView moved_by(int columns) const {
    SeriesView moved = *this;
    moved.middle_ += columns;
    return moved;
  }

 private:
  const float* middle_;
  int columns_;
};

/// Sums one cell, and shows `sink` the sum at each stage. model/sinks.hpp has the two kinds.
template <Algorithm A, class Read, class Sink>
REPRISE_HOST_DEVICE inline void sum_cell(const SumPlan& plan, Place place, const Read& read,
                                         const Sink& sink) {
  Walk walk;
  typename Sink::State state;
  REPRISE_UNROLL
  for (int number = 0; number < most_stages; ++number) {
    const Stage& stage = plan.stages[number];
    if (number >= plan.count || place.cell >= stage.end) break;
    REPRISE_UNROLL
    for (int term = (1 << number) / 2; term < 1 << number; ++term) {
      if (is_fractional(A) || term < stage.harmonics) walk.add<A>(term, place, plan.shape.columns, read);
    }
    sink.offer(state, stage, place, walk.sum);
  }
  sink.keep(state, plan, place);
}

/// Writes the first `harmonics` terms of a cell's sum.
template <Algorithm A>
REPRISE_HOST_DEVICE void list_terms(const float* powers, const Shape& shape, Place place, int harmonics,
                                    Term* terms) {
  Walk walk;
  for (int term = 0; term < harmonics; ++term)
    terms[term] = walk.add<A>(term, place, shape.columns, SeriesView(powers, shape, place.series));
}

}  // namespace reprise::pulsar
