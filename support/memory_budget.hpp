// Keeps the jobs of a batch within the memory that the process may use, however large each turns out to be.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>

namespace reprise {

class MemoryBudget {
 public:
  explicit MemoryBudget(double bytes) : bytes_(bytes) {}

  /// One job's part of a budget. While it lives, each call of require_memory() on its thread adds to it, and
  /// waits until the budget has room. The oldest job never waits, so every job ends.
  class Share {
   public:
    /// If memory is what limits the jobs, `on_crowded` is called at the first request, once that is granted.
    /// It is told how many such jobs the budget holds.
    Share(MemoryBudget& budget, std::function<void(int at_once)> on_crowded);
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

   private:
    friend class MemoryBudget;

    MemoryBudget& budget_;
    std::function<void(int)> on_crowded_;
    std::map<std::string, double> bytes_by_purpose_;
  };

  /// Adds to the calling thread's Share, if it has one. Of several requests for one purpose, only the largest
  /// counts, because a job frees the earlier array before it makes the next.
  static void reserve(double bytes, const std::string& purpose);

 private:
  double bytes_;
  double held_ = 0;
  int waiting_ = 0;
  std::list<const Share*> shares_;  // The oldest first.
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace reprise
