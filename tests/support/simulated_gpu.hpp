// A stand-in for a GPU, with which CI tests the code that works through a Workspace. Its memory is the
// host's, but can be read or written only during a copy or a pass, so any other access ends the test.
#pragma once

#include <sys/mman.h>

#include <cstring>
#include <stdexcept>

#include "harness/device/workspace.hpp"

namespace reprise::test {

class SimulatedGpu final : public gpu::Queue {
 public:
  SimulatedGpu() {
    if (memory_ == MAP_FAILED) throw std::bad_alloc();
  }
  ~SimulatedGpu() override { munmap(memory_, capacity); }

  [[nodiscard]] int number() const override { return 0; }

  /// New memory reads as NaN. It is never used again, and must not outlive this object.
  std::shared_ptr<void> allocate(std::size_t bytes) override {
    std::byte* const block = static_cast<std::byte*>(memory_) + used_;
    used_ += round_up<std::size_t>(bytes, 256);
    if (used_ > capacity) throw std::length_error("the simulated GPU is full");
    opened([&] { std::memset(block, 0xff, bytes); });
    return {block, [](void* /*block*/) {}};
  }

  std::shared_ptr<const void> lasting_copy(const void* from, std::size_t bytes) override {
    std::shared_ptr<void> block = allocate(bytes);
    upload(block.get(), from, bytes);
    return block;
  }

  void start(const Work& work) override { opened(work.on_host); }
  void copy(void* to, const void* from, std::size_t bytes) override { move(to, true, from, true, bytes); }
  void clear(void* data, std::size_t bytes) override {
    opened([&] { std::memset(data, 0, bytes); });
  }
  void upload(void* to, const void* from, std::size_t bytes) override { move(to, true, from, false, bytes); }
  void download(void* to, const void* from, std::size_t bytes) override {
    move(to, false, from, true, bytes);
    downloaded += bytes;
  }

  std::vector<std::uint32_t> list_set(const std::uint8_t* flags, std::size_t count) override {
    std::vector<std::uint32_t> places;
    opened([&] {
      for (std::uint32_t k = 0; k < count; ++k) {
        if (flags[k] != 0) places.push_back(k);
      }
    });
    downloaded += places.size() * sizeof(std::uint32_t);
    return places;
  }

  void wait() override {}

  std::size_t downloaded = 0;  ///< In bytes.

 private:
  static constexpr std::size_t capacity = std::size_t{1} << 30U;

  void opened(const std::function<void()>& work) {
    mprotect(memory_, capacity, PROT_READ | PROT_WRITE);
    work();
    mprotect(memory_, capacity, PROT_NONE);
  }

  [[nodiscard]] bool holds(const void* data) const {
    return reinterpret_cast<std::uintptr_t>(data) - reinterpret_cast<std::uintptr_t>(memory_) < used_;
  }

  void move(void* to, bool is_to_gpu, const void* from, bool is_from_gpu, std::size_t bytes) {
    if (bytes == 0) return;
    if (holds(to) != is_to_gpu || holds(from) != is_from_gpu)
      throw std::logic_error("a copy goes the wrong way");
    opened([&] { std::memcpy(to, from, bytes); });
  }

  void* memory_ = mmap(nullptr, capacity, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  std::size_t used_ = 0;
};

}  // namespace reprise::test
