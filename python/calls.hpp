// What the bindings of the four fields share.
#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <mutex>
#include <reprise/common.hpp>

#include "python/array.hpp"

namespace reprise::python {

/// Python names a processor by a GPU's number, by -1 for the CPU, or by None to leave the choice open.
using Device = std::optional<int>;
std::optional<Processor> processor_of(Device device);

/// The fields of a result, which the Python files put into their own classes.
using Fields = nb::typed<nb::dict, nb::str, nb::any>;
Fields fields_of(const RunInfo& info);

/// The libraries' messages name the commands' options. This turns "--kernel-width" into "kernel_width".
std::string in_python_words(std::string text);
std::vector<std::string> in_python_words(std::vector<std::string> texts);

/// For as long as it lives, other Python threads run, and OpenMP keeps within the process's quota of CPUs.
class EngineCall {
 public:
  EngineCall();
  EngineCall(const EngineCall&) = delete;
  EngineCall& operator=(const EngineCall&) = delete;
  ~EngineCall();

 private:
  nb::gil_scoped_release release_;
  int threads_before_;
};

/// An object of a library, whose calls from different threads take turns.
template <class T>
class Shared {
 public:
  template <class... Arguments>
  explicit Shared(const Arguments&... arguments) {
    const EngineCall call;
    object_ = std::make_unique<T>(arguments...);
  }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  /// Freeing a GPU's memory waits for all of its work, which may include a callback that needs the GIL.
  ~Shared() {
    const nb::gil_scoped_release release;
    object_.reset();
  }

  /// The arguments must hold no Python objects.
  template <class... Arguments>
  auto run(const Arguments&... arguments) {
    const EngineCall call;
    const std::scoped_lock lock(mutex_);
    return object_->run(arguments...);
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<T> object_;
};

/// A NumPy array over `data`, which `owner` keeps valid. The strides count elements, and by default leave no
/// gaps.
template <class T>
nb::object numpy_array(T* data, std::initializer_list<std::size_t> shape, std::shared_ptr<void> owner,
                       std::initializer_list<std::int64_t> strides = {}) {
  using Owner = std::shared_ptr<void>;
  const nb::capsule capsule(new Owner(std::move(owner)),
                            [](void* own) noexcept { delete static_cast<Owner*>(own); });
  return nb::ndarray<nb::numpy, T>(data, shape, capsule, strides).cast();
}

void bind_minkowski(nb::module_& module);
void bind_pcasift(nb::module_& module);
void bind_pulsar(nb::module_& module);
void bind_subtraction(nb::module_& module);

}  // namespace reprise::python
