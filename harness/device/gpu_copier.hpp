// The part of ArrayReader that needs CUDA. harness/cuda/copier.cu implements it.
#pragma once

#include <memory>
#include <reprise/array.hpp>

namespace reprise::gpu {

/// It works on the current GPU. array_reader.hpp gives the contracts.
class Copier {
 public:
  struct Placed {
    const void* data = nullptr;
    double link_s = 0;
  };

  Copier() = default;
  Copier(const Copier&) = delete;
  Copier& operator=(const Copier&) = delete;
  virtual ~Copier() = default;

  virtual Placed on_gpu(const ArrayView& array, ElementType type) = 0;
  virtual void copy_to_gpu(const ArrayView& array, void* to) = 0;
  virtual void copy_to_host(const ArrayView& array, ElementType type, void* to) = 0;
  virtual bool is_within(const ArrayView& plain, double low, double high) = 0;
};

std::unique_ptr<Copier> make_copier();

}  // namespace reprise::gpu
