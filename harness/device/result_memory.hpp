// Memory for the results that a library hands to its caller. Having fresh pages cleared and freed takes
// longer than filling them, so those of a result that the caller has let go of serve again.
#pragma once

#include <atomic>
#include <memory>

#include "support/host_array.hpp"

namespace reprise {

/// It keeps two blocks, because a loop usually holds one result until it has the next.
template <class T>
class ResultMemory {
 public:
  /// Room for `count` elements, which are not initialised. No later call gives the same memory while a copy
  /// of the pointer lives. That may outlive this object, and be released on any thread.
  std::shared_ptr<T> take(std::size_t count) {
    if (!can_serve(latest_, count)) std::swap(latest_, earlier_);
    if (!can_serve(latest_, count)) latest_ = std::make_shared<Block>(count + count / 8);
    latest_->is_lent = true;
    return {latest_->room.data(), [block = latest_](T* /*room*/) { block->is_lent = false; }};
  }

 private:
  struct Block {
    explicit Block(std::size_t count) : room(count) {}

    HostArray<T> room;
    std::atomic<bool> is_lent = false;
  };

  // A small result must not hold on to a large block.
  static bool can_serve(const std::shared_ptr<Block>& block, std::size_t count) {
    return block && !block->is_lent && count <= block->room.size() && block->room.size() <= 2 * count;
  }

  std::shared_ptr<Block> latest_;
  std::shared_ptr<Block> earlier_;
};

}  // namespace reprise
