// A Python object's memory, as the libraries take it.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <reprise/array.hpp>

namespace reprise::python {

namespace nb = nanobind;

struct Array {
  ArrayView view;               ///< It has its strides.
  std::shared_ptr<void> owner;  ///< It keeps the memory valid. Release it only while holding the GIL.
};

void bind_array(nb::module_& module);

}  // namespace reprise::python
