#include "support/page_cache.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <list>
#include <memory>
#include <mutex>

#include "support/host_device.hpp"
#include "support/job_limits.hpp"

namespace reprise {
namespace {

struct CachedPages {
  CachedPages(void* pages, std::size_t size) : data(pages), bytes(size) {}
  CachedPages(const CachedPages&) = delete;
  CachedPages& operator=(const CachedPages&) = delete;
  ~CachedPages() {
    if (unpin) unpin();
    std::free(data);
  }

  void* data;
  std::size_t bytes;
  std::once_flag pinning;
  std::function<void()> unpin;
};

struct PageLists {
  std::mutex mutex;
  std::list<CachedPages> used;
  std::list<CachedPages> idle;  // The latest first.
  std::size_t used_bytes = 0;
  std::size_t idle_bytes = 0;
  std::size_t peak_bytes = 0;
};

// It is never destroyed, because a global object may own an array.
PageLists& page_lists() {
  static auto* const lists = new PageLists;
  return *lists;
}

std::atomic<bool> cache_is_on;
// Lets a process that has no batch free its arrays without taking the lock.
std::atomic<bool> cache_was_used;

// Eight sizes to each doubling, so that jobs of slightly different sizes share their pages.
std::size_t size_class(std::size_t bytes) {
  return round_up(bytes, std::max<std::size_t>(std::bit_floor(bytes) / 8, 4096));
}

// The caller frees what this returns after it has let go of the lock, as unpinning is slow.
std::list<CachedPages> evict(PageLists& lists, std::size_t most_idle_bytes) {
  std::list<CachedPages> evicted;
  while (lists.idle_bytes > most_idle_bytes) {
    lists.idle_bytes -= lists.idle.back().bytes;
    evicted.splice(evicted.end(), lists.idle, std::prev(lists.idle.end()));
  }
  return evicted;
}

}  // namespace

PageCache::PageCache() { cache_is_on = cache_was_used = true; }

PageCache::~PageCache() {
  PageLists& lists = page_lists();
  const std::scoped_lock lock(lists.mutex);
  cache_is_on = false;
  lists.peak_bytes = 0;
  evict(lists, 0);
}

bool PageCache::is_on() { return cache_is_on; }

void* PageCache::take(std::size_t bytes, void* (*allocate)(std::size_t)) {
  const std::size_t size = size_class(bytes);
  PageLists& lists = page_lists();
  const std::scoped_lock lock(lists.mutex);
  if (const auto kept = std::ranges::find(lists.idle, size, &CachedPages::bytes); kept != lists.idle.end()) {
    lists.used.splice(lists.used.begin(), lists.idle, kept);
    lists.idle_bytes -= size;
  } else {
    // The idle pages go first if the new ones might not fit beside them.
    static const auto most_bytes = static_cast<std::size_t>(memory_limit() / 2);
    evict(lists, most_bytes - std::min(most_bytes, lists.used_bytes + size));
    lists.used.emplace_front(allocate(size), size);
  }
  lists.used_bytes += size;
  lists.peak_bytes = std::max(lists.peak_bytes, lists.used_bytes);
  return lists.used.front().data;
}

bool PageCache::give_back(void* data) noexcept {
  if (!cache_was_used) return false;
  PageLists& lists = page_lists();
  std::list<CachedPages> evicted;
  const std::scoped_lock lock(lists.mutex);
  const auto own = std::ranges::find(lists.used, data, &CachedPages::data);
  if (own == lists.used.end()) return false;
  lists.used_bytes -= own->bytes;
  lists.idle_bytes += own->bytes;
  lists.idle.splice(lists.idle.begin(), lists.used, own);
  evicted = evict(lists, cache_is_on ? lists.peak_bytes : 0);
  return true;
}

bool PageCache::keep_pinned(const void* data, const PinPages& pin) {
  if (!cache_was_used) return false;
  PageLists& lists = page_lists();
  std::unique_lock lock(lists.mutex);
  const auto own = std::ranges::find(lists.used, data, &CachedPages::data);
  if (own == lists.used.end()) return false;
  lock.unlock();  // The caller's array keeps the entry alive.
  std::call_once(own->pinning, [&] { own->unpin = pin(own->data, own->bytes); });
  return true;
}

}  // namespace reprise
