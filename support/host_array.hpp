#pragma once

#include <cstddef>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

namespace reprise {

/// Whole pages, huge ones where the size allows. Throws std::bad_alloc.
void* allocate_pages(std::size_t bytes);
void release_pages(void* data) noexcept;

/// While one of these lives, its function is called with each allocation that allocate_pages() makes on this
/// thread, before anything else has touched the pages. They cannot be nested.
class FirstTouch {
 public:
  using Touch = std::function<void(std::byte* pages, std::size_t bytes)>;

  explicit FirstTouch(Touch touch);
  FirstTouch(const FirstTouch&) = delete;
  FirstTouch& operator=(const FirstTouch&) = delete;
  ~FirstTouch();

 private:
  Touch touch_;
};

/// Throws InputError, before anything is allocated, if this machine has less memory. In a batch, it then
/// waits until the other jobs leave room.
void require_memory(double bytes, const std::string& advice);

/// Gives each array pages of its own, so that it can be pinned for a GPU, and leaves new elements
/// uninitialised, so that the thread which fills a page is the first to touch it.
template <class T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <class U>
  explicit PageAllocator(const PageAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_pages(count * sizeof(T))); }
  void deallocate(T* data, std::size_t /*count*/) { release_pages(data); }
  template <class U>
  void construct(U* /*element*/) {}
  bool operator==(const PageAllocator&) const = default;
};

/// A large array of plain values.
template <class T>
using HostArray = std::vector<T, PageAllocator<T>>;

}  // namespace reprise
