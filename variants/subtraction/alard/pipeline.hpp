// The course of a subtraction (the paper's Algorithm 1). Every variant follows it, and differs only in how it
// takes the steps.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "support/errors.hpp"
#include "variants/subtraction/alard/workload.hpp"
#include "variants/subtraction/model/basis.hpp"
#include "variants/subtraction/model/search_rules.hpp"
#include "variants/subtraction/model/substamp.hpp"

namespace reprise::subtraction {

/// The substamps cannot fix a kernel that varies this much. A lower order may do.
class TooFewSubstamps : public InputError {
 public:
  using InputError::InputError;
};

/// For each Side and stamp, the stars found there, in the order of finding.
using Finds = std::array<std::vector<std::vector<Find>>, 2>;
using Substamps = std::span<const Substamp>;

class Pipeline : public Variant<Subtraction> {
 public:
  explicit Pipeline(const Setup<Subtraction>& setup);

  /// Throws InputError if the images have no usable stars or the fit is singular.
  void run(const Input& input, Output& output, Stages& stages) final;

 protected:
  virtual StageClock& clock(Stages& stages) { return stages.host_clock(); }

  /// May queue work that needs no basis, which is made meanwhile.
  virtual void start() {}
  /// Takes in the images and the basis, and classifies the pixels.
  virtual void prepare() = 0;
  virtual Finds search(std::span<const Side> sides, const SearchRule& rule) = 0;
  /// Computes each substamp's vectors and their products (W, Q and b), and keeps them in its slot.
  virtual void fill(Substamps substamps) = 0;
  /// The kernel sum of each, fitted alone; NaN where that fails.
  virtual std::vector<double> lone_kernel_sums(Substamps substamps) = 0;
  /// Builds M and B and solves them. Empty if M is singular.
  virtual std::optional<std::vector<double>> solve(Substamps substamps) = 0;
  /// NaN for a substamp with no good pixel.
  virtual std::vector<double> score(Substamps substamps, const std::vector<double>& solution) = 0;
  /// Makes the output's images from its solution. They need be on the host only when measure() returns.
  virtual void convolve(Side side, Output& output) = 0;
  /// Scores substamps on the finished images.
  virtual std::vector<double> final_scores(Substamps substamps, Output& output) = 0;
  virtual ImageStatistics measure(const Output& output) = 0;

  /// How many slots the substamps may name.
  [[nodiscard]] std::size_t slots() const { return 2 * (geometry.stamps() + pair.options.centres.size()); }

  const Pair& pair;
  const Geometry geometry;
  std::vector<double> basis;

 private:
  struct Stamp;
  using Stamps = std::vector<Stamp>;

  std::array<Stamps, 2> find_stamps(std::span<const Side> sides, Summary& summary);
  std::vector<double> fit(Substamps substamps);
  double merit(Substamps substamps, std::span<const double> kernel_sums);
  Side choose_direction(const std::array<Stamps, 2>& stamps, Summary& summary);
  void clip_substamps(Stamps& stamps, Output& output);
};

/// Why a centre that the user gave cannot serve; empty if it can.
std::string why_unusable(const Pair& pair, Point centre);

}  // namespace reprise::subtraction
