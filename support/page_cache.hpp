// A batch allocates the same arrays for every job. Fresh pages must be zeroed by the kernel and pinned for a
// GPU, which takes longer than the GPU's work on them, so a batch keeps its pages from one job to the next.
#pragma once

#include <cstddef>
#include <functional>

namespace reprise {

/// While one of these lives, a HostArray that is freed keeps its pages for the next of about its size. The
/// idle pages never exceed the most that were in use at once. There may be only one at a time.
class PageCache {
 public:
  PageCache();
  PageCache(const PageCache&) = delete;
  PageCache& operator=(const PageCache&) = delete;
  ~PageCache();

  static bool is_on();

  /// Pins some pages, and returns what unpins them.
  using PinPages = std::function<std::function<void()>(void* pages, std::size_t bytes)>;

  /// Pins the array that starts at `data` for as long as its pages are kept, unless they are pinned already.
  /// Returns false, and does nothing, if they did not come from the cache.
  static bool keep_pinned(const void* data, const PinPages& pin);

  // These two are for allocate_pages() and release_pages().
  static void* take(std::size_t bytes, void* (*allocate)(std::size_t));
  /// Returns false if the pages did not come from the cache.
  static bool give_back(void* data) noexcept;
};

}  // namespace reprise
