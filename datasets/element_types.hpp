// Between the types of a caller's array and the four in which volumes and pictures are held.
#pragma once

#include <reprise/array.hpp>

#include "datasets/volume.hpp"

namespace reprise {

/// The smallest type that holds every value. Integers beyond 2^53 are rounded.
inline VoxelType voxel_type_for(ElementType type) {
  using enum ElementType;
  if (type == Bool || type == UInt8) return VoxelType::U8;
  if (type == UInt16) return VoxelType::U16;
  const bool fits_a_float =
      type == Int8 || type == Int16 || type == Float16 || type == BFloat16 || type == Float32;
  return fits_a_float ? VoxelType::F32 : VoxelType::F64;
}

inline ElementType element_type_of(VoxelType type) {
  if (type == VoxelType::U8) return ElementType::UInt8;
  if (type == VoxelType::U16) return ElementType::UInt16;
  return type == VoxelType::F32 ? ElementType::Float32 : ElementType::Float64;
}

}  // namespace reprise
