#include "variants/subtraction/engine/prepared_exposure.hpp"

#include <algorithm>
#include <utility>

#include "variants/subtraction/engine/placement.hpp"

namespace reprise::subtraction {

PreparedExposure::PreparedExposure(Exposure exposure, std::shared_ptr<SpareCopies> spares)
    : survey(exposure), rest_(std::move(exposure)), spares_(std::move(spares)) {
  if (rest_.workspace.is_gpu()) return;
  rest_.map_flaws();
  rest_.origin.is_row_changed.resize(rest_.image.height);
  rest_.origin.original = std::make_shared<SharedImage>(
      std::exchange(rest_.image, shape_only<float>(rest_.image.width, rest_.image.height)));
}

Exposure PreparedExposure::copy_on(const Workspace& gpu) const { return copy_to(gpu, rest_); }

Exposure PreparedExposure::lend() const {
  Exposure copy = rest_;
  const std::shared_ptr<SharedImage>& original = rest_.origin.original;
  std::unique_lock lock(spares_->mutex);
  auto& spares = spares_->images;
  const auto own = std::ranges::find(spares, original, [](const auto& spare) { return spare.first.lock(); });
  const bool has_own = own != spares.end();
  if (!spares.empty()) {
    const auto taken = has_own ? own : spares.begin();
    copy.image = std::move(taken->second);
    spares.erase(taken);
  }
  lock.unlock();
  if (!has_own) copy.image = original->image;
  return copy;
}

void PreparedExposure::take_back(Exposure& copy) const {
  const std::shared_ptr<SharedImage>& original = rest_.origin.original;
  for (int y = 0; y < copy.image.height; ++y) {
    if (copy.origin.is_row_changed[y] != 0)
      std::copy_n(&original->image.at(0, y), copy.image.width, &copy.image.at(0, y));
  }
  const std::scoped_lock lock(spares_->mutex);
  spares_->images.emplace_back(original, std::move(copy.image));
}

}  // namespace reprise::subtraction
