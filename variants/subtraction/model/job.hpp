// Alard and Lupton's subtraction of two images, and the steps in which its implementations differ.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "harness/device/solver.hpp"
#include "variants/subtraction/model/basis.hpp"
#include "variants/subtraction/model/pair.hpp"
#include "variants/subtraction/model/search_rules.hpp"
#include "variants/subtraction/model/substamp.hpp"

namespace reprise::subtraction {

/// For each Side and stamp, the stars found there, in the order of finding.
using Finds = std::array<std::vector<std::vector<Find>>, 2>;
using Substamps = std::span<const Substamp>;

class Steps : public BasicSteps {
 public:
  using Input = Pair;
  using Output = Difference;

  explicit Steps(const Pair& input) : pair(input), geometry(pair.geometry()) {}

  /// May queue work that needs no basis. The pipeline makes the basis while that work runs.
  virtual void start() {}
  /// Takes in the images and the basis, and classifies the pixels.
  virtual void prepare() = 0;
  /// Looks for stars in each stamp of the given images.
  virtual Finds search(std::span<const Side> sides, const SearchRule& rule) = 0;
  /// Computes each substamp's vectors and their products (W, Q and b), and keeps them in its slot.
  virtual void fill(Substamps substamps) = 0;
  /// The kernel sum of each substamp, fitted alone; NaN where that fails.
  virtual std::vector<double> lone_kernel_sums(Substamps substamps) = 0;
  /// Builds M and B and solves them. Empty if M is singular.
  virtual std::optional<std::vector<double>> solve(Substamps substamps) = 0;
  /// How badly the solution fits each substamp; NaN for one with no good pixel.
  virtual std::vector<double> score(Substamps substamps, const std::vector<double>& solution) = 0;
  /// Makes the output's images from its solution. They must be on the host by the time that measure()
  /// returns.
  virtual void convolve(Side side, Output& output) = 0;
  /// Scores substamps on the finished images.
  virtual std::vector<double> final_scores(Substamps substamps, Output& output) = 0;
  /// The statistics of the finished images.
  virtual ImageStatistics measure(const Output& output) = 0;

  /// How many slots the substamps may name.
  [[nodiscard]] std::size_t slots() const {
    return 2 * (geometry.stamps() + std::min(pair.options.centres.size(), pair.options.most_given_stamps()));
  }

  const Pair& pair;
  const Geometry geometry;
  std::vector<double> basis;  ///< The pipeline sets it before prepare().
};

struct Subtraction {
  static constexpr const char* name = "subtraction";
  using Input = Pair;
  using Output = Difference;
  using Steps = subtraction::Steps;

  // engine/ defines these.
  static Output allocate(const Input& input);
  /// Throws InputError if the images have no usable stars or the fit is singular.
  static void run(Steps& steps, const Input& input, Output& output, Stages& stages);
  static std::unique_ptr<Steps> cpu_steps(const Input& input, Output& output);
  static std::unique_ptr<Steps> gpu_steps(const Input& input, Output& output);
};

}  // namespace reprise::subtraction
