#include "python/array.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <map>

#include "harness/device/views.hpp"

namespace reprise::python {
namespace {

// `kind` is NumPy's letter, or 'g' for bfloat16.
ElementType element_type(char kind, std::int64_t bits) {
  using enum ElementType;
  static const std::map<std::pair<char, std::int64_t>, ElementType> types{
      {{'b', 8}, Bool},    {{'u', 8}, UInt8},    {{'i', 8}, Int8},      {{'u', 16}, UInt16},
      {{'i', 16}, Int16},  {{'u', 32}, UInt32},  {{'i', 32}, Int32},    {{'u', 64}, UInt64},
      {{'i', 64}, Int64},  {{'f', 16}, Float16}, {{'g', 16}, BFloat16}, {{'f', 32}, Float32},
      {{'f', 64}, Float64}};
  const auto found = types.find({kind, bits});
  if (found == types.end())
    throw nb::type_error("an array must hold truth values, integers or real numbers, of 8 to 64 bits");
  return found->second;
}

// Unlike DLPack, a buffer may be big-endian or unaligned.
Array from_buffer(nb::handle array, char kind, bool big_endian) {
  const std::shared_ptr<Py_buffer> buffer(new Py_buffer{}, [](Py_buffer* own) {
    PyBuffer_Release(own);
    delete own;
  });
  if (PyObject_GetBuffer(array.ptr(), buffer.get(), PyBUF_STRIDES) != 0) throw nb::python_error();
  return {{.data = buffer->buf,
           .type = element_type(kind, 8 * buffer->itemsize),
           .shape = {buffer->shape, buffer->shape + buffer->ndim},
           .strides = {buffer->strides, buffer->strides + buffer->ndim},
           .big_endian = big_endian},
          buffer};
}

char kind_of(nb::dlpack::dtype type) {
  using Code = nb::dlpack::dtype_code;
  static const std::map<Code, char> kinds{
      {Code::Bool, 'b'}, {Code::UInt, 'u'}, {Code::Int, 'i'}, {Code::Float, 'f'}, {Code::Bfloat, 'g'}};
  const auto found = kinds.find(static_cast<Code>(type.code));
  return found != kinds.end() && type.lanes == 1 ? found->second : '?';
}

Array from_dlpack(nb::handle capsule, std::uintptr_t stream) {
  const auto tensor = std::make_shared<nb::ndarray<nb::ro>>();
  if (!nb::try_cast(capsule, *tensor, /*convert=*/false))
    throw nb::type_error("an array's __dlpack__ gave no tensor");
  ArrayView view{.data = tensor->data(),
                 .type = element_type(kind_of(tensor->dtype()), tensor->dtype().bits)};
  for (std::size_t axis = 0; axis < tensor->ndim(); ++axis) {
    view.shape.push_back(static_cast<std::int64_t>(tensor->shape(axis)));
    // The product wraps round, so it is right even if the producer divided a negative stride as unsigned.
    view.strides.push_back(
        static_cast<std::int64_t>(static_cast<std::uint64_t>(tensor->stride(axis)) * size_of(view.type)));
  }
  const int place = tensor->device_type();
  if (place == nb::device::cuda::value || place == nb::device::cuda_managed::value) {
    view.gpu = tensor->device_id();
    view.stream = reinterpret_cast<void*>(stream);  // NOLINT(performance-no-int-to-ptr): DLPack passes it so.
  } else if (place != nb::device::cpu::value && place != nb::device::cuda_host::value) {
    throw nb::type_error("an array must be on the host or on an NVIDIA GPU");
  }
  return {view, tensor};
}

}  // namespace

void bind_array(nb::module_& module) {
  nb::class_<Array>(module, "Array")
      .def_static("from_buffer", from_buffer, nb::arg("array"), nb::arg("kind"), nb::arg("big_endian"))
      .def_static("from_dlpack", from_dlpack, nb::arg("capsule"), nb::arg("stream"))
      .def_prop_ro("shape", [](const Array& array) { return array.view.shape; })
      .def_prop_ro("gpu", [](const Array& array) { return array.view.gpu; })
      .def("as_batch_of_one",
           [](const Array& array) { return Array{with_new_axis(array.view, 0), array.owner}; })
      .def(
          "columns_from",
          [](const Array& array, std::int64_t first) {
            if (array.view.shape.size() != 2 || first < 0 || first > array.view.shape[1])
              throw nb::index_error();
            return Array{sliced(array.view, 1, first, array.view.shape[1] - first), array.owner};
          },
          nb::arg("first"));
}

}  // namespace reprise::python
