#include "support/host_array.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <new>

#include "reprise/errors.hpp"
#include "support/host_device.hpp"
#include "support/job_limits.hpp"
#include "support/memory_budget.hpp"
#include "support/page_cache.hpp"

namespace reprise {

namespace {

thread_local const FirstTouch::Touch* first_touch = nullptr;

void* fresh_pages(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t page = bytes >= huge_page ? huge_page : static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t size = round_up(bytes, page);
  void* data = std::aligned_alloc(page, size);
  if (data == nullptr) throw std::bad_alloc();
  // This is only advice. If the kernel refuses it, the array gets small pages.
  if (page == huge_page) madvise(data, size, MADV_HUGEPAGE);
  if (first_touch != nullptr) (*first_touch)(static_cast<std::byte*>(data), size);
  return data;
}

}  // namespace

FirstTouch::FirstTouch(Touch touch) : touch_(std::move(touch)) { first_touch = &touch_; }
FirstTouch::~FirstTouch() { first_touch = nullptr; }

void* allocate_pages(std::size_t bytes) {
  return PageCache::is_on() ? PageCache::take(bytes, fresh_pages) : fresh_pages(bytes);
}

void release_pages(void* data) noexcept {
  if (!PageCache::give_back(data)) std::free(data);
}

void require_memory(double bytes, const std::string& advice) {
  static const double limit = memory_limit();
  if (bytes > limit)
    throw InputError(fmt::format("this needs {:.2f} GB of memory, and {:.2f} is allowed here; {}",
                                 bytes / 1e9, limit / 1e9, advice));
  MemoryBudget::reserve(bytes, advice);
}

}  // namespace reprise
