// The extension reprise._core. It is private: the files in reprise/ give it its signatures and documentation.
#include <omp.h>

#include "harness/device/gpu.hpp"
#include "python/calls.hpp"

namespace reprise::python {
namespace {

void raise_in_python(const char* type, const std::exception& error) {
  PyErr_Format(nb::module_::import_("reprise._errors").attr(type).ptr(), "%s",
               in_python_words(error.what()).c_str());
}

void translate_error(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    raise_in_python("InputError", error);
  } catch (const Unavailable& error) {
    raise_in_python("Unavailable", error);
  }
}

void bind_all(nb::module_& module) {
  nb::register_exception_translator(translate_error);
  module.def("version", [] { return REPRISE_VERSION; });
  module.def("why_no_gpu", gpu::why_unavailable, nb::call_guard<nb::gil_scoped_release>());
  module.def("end_idle_threads", [] { omp_pause_resource_all(omp_pause_soft); });
  bind_array(module);
  bind_minkowski(module);
  bind_pcasift(module);
  bind_pulsar(module);
  bind_subtraction(module);
}

}  // namespace
}  // namespace reprise::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter.
NB_MODULE(_core, module) {
  // An object that a daemon thread or a traceback still holds at exit is no leak of ours.
  nanobind::set_leak_warnings(false);
  reprise::python::bind_all(module);
}
