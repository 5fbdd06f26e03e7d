#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "harness/cuda/error.hpp"
#include "support/host_array.hpp"

namespace reprise::cuda {

/// The benchmark overwrites (poisons) scratch memory before every run, so that no run can use what an earlier
/// one left. Constant memory is filled during set-up, and is left alone.
enum class Contents : char { Scratch, Constant };

/// Throws Unavailable, with the sizes, when the GPU has too little memory.
void* allocate(std::size_t bytes, Contents contents);
void release(void* data) noexcept;

/// An uninitialised array on the GPU.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size, Contents contents = Contents::Scratch)
      : data_(static_cast<T*>(allocate(size * sizeof(T), contents))), size_(size) {}
  Buffer(Buffer&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Buffer() { release(data_); }

  /// Null if the size is 0.
  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Gives a scratch buffer at least `count` elements. It loses its contents if it has to grow.
template <class T>
void make_room(Buffer<T>& buffer, std::size_t count) {
  if (buffer.size() < count) buffer = Buffer<T>(2 * count);
}

/// Frees each scratch buffer, and then allocates it again at its size.
template <class... T>
void reallocate(Buffer<T>&... buffers) {
  const auto renew = []<class U>(Buffer<U>& buffer) {
    const std::size_t size = buffer.size();
    buffer = {};
    buffer = Buffer<U>(size);
  };
  (renew(buffers), ...);
}

/// If a batch keeps the pages of the host array that starts here, this pins them for as long, and is true.
bool pin_if_cached(const void* data);

/// Keeps a host array page-locked, so that copies are fast and asynchronous. The array must not be resized.
class Pin {
 public:
  template <class T>
  explicit Pin(const HostArray<T>& array) : Pin(std::as_bytes(std::span(array))) {}
  Pin(Pin&& other) noexcept : data_(std::exchange(other.data_, nullptr)) {}
  Pin& operator=(Pin&&) = delete;
  ~Pin();

 private:
  explicit Pin(std::span<const std::byte> bytes);

  void* data_ = nullptr;
};

/// An array on the GPU with a pinned twin on the host, for values that go back and forth.
template <class T>
struct Mirror {
  explicit Mirror(std::size_t size) : host(size), pin(host), device(size) {}

  HostArray<T> host;
  Pin pin;
  Buffer<T> device;
};

}  // namespace reprise::cuda
