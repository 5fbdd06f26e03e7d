// The part of ArrayReader that needs CUDA. harness/cuda/copier.cu implements it.
#pragma once

#include <memory>
#include <reprise/array.hpp>

namespace reprise::gpu {

/// It works on the current GPU. array_reader.hpp gives the contracts.
class Copier {
 public:
  Copier() = default;
  Copier(const Copier&) = delete;
  Copier& operator=(const Copier&) = delete;
  virtual ~Copier() = default;

  virtual const void* on_gpu(const ArrayView& array, ElementType type) = 0;
  virtual void copy_to_host(const ArrayView& array, ElementType type, void* to) = 0;
  virtual bool is_within(const ArrayView& plain, double low, double high) = 0;
};

std::unique_ptr<Copier> make_copier();

}  // namespace reprise::gpu
