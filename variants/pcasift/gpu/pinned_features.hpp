#pragma once

#include <optional>

#include "harness/cuda/memory.hpp"
#include "variants/pcasift/model/feature.hpp"

namespace reprise::pcasift {

/// Keeps a list page-locked while its length changes, up to its room.
class PinnedFeatures {
 public:
  PinnedFeatures(Features& features, std::size_t room) : features_(features) { grow_to(room); }

  [[nodiscard]] std::size_t room() const { return room_; }

  /// Keeps the contents, but may move them. No copy into the list may be under way.
  void grow_to(std::size_t room) {
    if (room <= room_) return;
    const std::size_t size = features_.size();
    pin_.reset();
    features_.resize(room_ = std::max(room, size));
    pin_.emplace(features_);
    features_.resize(size);
  }

 private:
  Features& features_;
  std::size_t room_ = 0;
  std::optional<cuda::Pin> pin_;
};

}  // namespace reprise::pcasift
