#include "support/memory_budget.hpp"

#include <algorithm>
#include <utility>

#include "support/activity.hpp"

namespace reprise {
namespace {

thread_local MemoryBudget::Share* own_share = nullptr;

}  // namespace

MemoryBudget::Share::Share(MemoryBudget& budget, std::function<void(int)> on_crowded)
    : budget_(budget), on_crowded_(std::move(on_crowded)) {
  const std::scoped_lock lock(budget_.mutex_);
  budget_.shares_.push_back(this);
  own_share = this;
}

MemoryBudget::Share::~Share() {
  const std::scoped_lock lock(budget_.mutex_);
  own_share = nullptr;
  for (const auto& [purpose, bytes] : bytes_by_purpose_) budget_.held_ -= bytes;
  budget_.shares_.remove(this);
  budget_.freed_.notify_all();
}

void MemoryBudget::reserve(double bytes, const std::string& purpose) {
  if (own_share == nullptr) return;
  MemoryBudget& budget = own_share->budget_;
  double& reserved = own_share->bytes_by_purpose_[purpose];
  if (bytes <= reserved) return;
  const ActivityScope activity(Activity::AwaitingMemory);
  std::unique_lock lock(budget.mutex_);
  ++budget.waiting_;
  budget.freed_.wait(lock, [&] {
    return budget.shares_.front() == own_share || budget.held_ + bytes - reserved <= budget.bytes_;
  });
  --budget.waiting_;
  budget.held_ += bytes - reserved;
  reserved = bytes;
  if (const auto on_crowded = std::exchange(own_share->on_crowded_, nullptr);
      on_crowded && budget.waiting_ > 0)
    on_crowded(std::max(static_cast<int>(budget.bytes_ / bytes), 1));
}

}  // namespace reprise
