#include "variants/pcasift/tool/training.hpp"

#include <fmt/format.h>

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include "datasets/random.hpp"
#include "reprise/errors.hpp"
#include "variants/pcasift/cpu/plain.hpp"

namespace reprise::pcasift {
namespace {

using Eigen::MatrixXd;

constexpr int block_vectors = 1024;
constexpr int subspace = 96;  // More than are kept, as the gap to the first one left out sets the pace.
constexpr std::size_t fewest_vectors = 100;

// Subspace iteration: a whole decomposition would take minutes, for 3006 vectors that nobody wants.
std::pair<Eigen::VectorXd, MatrixXd> leading_eigenpairs(const MatrixXd& matrix) {
  constexpr int most_rounds = 300;
  Random random(0, 0, 0);
  MatrixXd image(gradient_length, subspace);
  for (double& value : image.reshaped()) value = random.uniform(-1, 1);
  for (int round = 1;; ++round) {
    const MatrixXd basis =
        image.householderQr().householderQ() * MatrixXd::Identity(gradient_length, subspace);
    image = matrix * basis;
    const Eigen::SelfAdjointEigenSolver<MatrixXd> small(basis.transpose() * image);
    const MatrixXd turn = small.eigenvectors().rightCols(descriptor_length).rowwise().reverse();
    const Eigen::VectorXd values = small.eigenvalues().tail(descriptor_length).reverse();
    const MatrixXd vectors = basis * turn;
    const MatrixXd mapped = image * turn;
    if ((mapped - vectors * values.asDiagonal()).norm() <= 1e-6 * values[0] || round == most_rounds)
      return {values, vectors};
  }
}

}  // namespace

struct Trainer::Moments {
  // Adds the waiting vectors to the sums.
  void absorb() {
    constexpr int panel = 117;
    const auto vectors = block.leftCols(waiting);
    sum += vectors.cast<double>().rowwise().sum();
#pragma omp parallel for schedule(dynamic)
    for (int first = 0; first < gradient_length; first += panel) {
      const Eigen::MatrixXf part =
          vectors.bottomRows(gradient_length - first) * vectors.middleRows(first, panel).transpose();
      products.block(first, first, gradient_length - first, panel) += part.cast<double>();
    }
    count += std::exchange(waiting, 0);
  }

  Eigen::MatrixXf block{gradient_length, block_vectors};
  int waiting = 0;
  std::size_t count = 0;
  Eigen::VectorXd sum = Eigen::VectorXd::Zero(gradient_length);
  MatrixXd products = MatrixXd::Zero(gradient_length, gradient_length);  // The lower triangle.
};

Trainer::Trainer() : moments_(std::make_unique<Moments>()) {}
Trainer::~Trainer() = default;

std::size_t Trainer::add(const Image<float>& image) {
  const Frame frame{0, image.width, image.height};
  PlainExtractor extractor({&frame, 1}, /*parallel=*/true);
  std::size_t found = 0;
  for (const Octave& octave : Layout({&frame, 1}).octaves) {
    extractor.build(image.pixels.data(), frame, octave);
    for (const Keypoint& keypoint : extractor.keypoints()) {
      std::ranges::copy(extractor.gradients(keypoint), moments_->block.col(moments_->waiting).data());
      if (++moments_->waiting == block_vectors) moments_->absorb();
      ++found;
    }
  }
  return found;
}

Training Trainer::finish() {
  if (moments_->waiting > 0) moments_->absorb();
  if (moments_->count < fewest_vectors)
    throw InputError(
        fmt::format("the images have {} keypoints; training needs {} at the least, and is sound with 10,000",
                    moments_->count, fewest_vectors));
  const auto count = static_cast<double>(moments_->count);
  const Eigen::VectorXd mean = moments_->sum / count;
  MatrixXd covariance = moments_->products.selfadjointView<Eigen::Lower>();
  covariance.noalias() -= count * mean * mean.transpose();
  covariance /= count - 1;
  const auto [values, vectors] = leading_eigenpairs(covariance);

  Training training{.variance_kept = values.sum() / covariance.trace()};
  std::ranges::copy(mean, training.projection.mean.begin());
  for (int d = 0; d < descriptor_length; ++d) {
    training.eigenvalues[d] = values[d];
    const double sign = vectors.col(d).maxCoeff() >= -vectors.col(d).minCoeff() ? 1 : -1;
    for (int k = 0; k < gradient_length; ++k)
      training.projection.components[k][d] = static_cast<float>(sign * vectors(k, d));
  }
  return training;
}

}  // namespace reprise::pcasift
