#pragma once

#include <memory>

#include "harness/device/gpu.hpp"

namespace reprise::gpu {

/// Owns an object that holds resources of one GPU. That GPU is current while the object is made, used or
/// destroyed, and at no other time.
template <class T>
class OnDevice {
 public:
  /// `make()` returns a std::unique_ptr<T>. Throws Unavailable.
  template <class Make>
  OnDevice(int number, Make make) : number_(number), device_(number) {
    const DeviceScope scope(device_);
    object_ = make();
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    try {
      const DeviceScope scope(device_);
      object_.reset();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): each resource reports its own failure.
    }
  }

  [[nodiscard]] int number() const { return number_; }

  /// Returns `work(object)`.
  template <class Work>
  auto with(Work work) {
    const DeviceScope scope(device_);
    return work(*object_);
  }

 private:
  int number_;
  Device device_;
  std::unique_ptr<T> object_;
};

}  // namespace reprise::gpu
