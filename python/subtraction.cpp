#include <nanobind/stl/array.h>

#include <reprise/subtraction.hpp>

#include "harness/device/result_memory.hpp"
#include "harness/device/views.hpp"
#include "python/calls.hpp"

namespace reprise::python {
namespace {

struct Frame {
  [[nodiscard]] TemplateSubtractor::Frame views() const {
    const auto view_of = [](const std::optional<Array>& plane) {
      return plane ? std::optional(plane->view) : std::nullopt;
    };
    return {pixels.view, view_of(noise), view_of(mask), header};
  }

  Array pixels;
  std::optional<Array> noise;
  std::optional<Array> mask;
  Settings header;
};

const char* convolved_image(bool is_template) { return is_template ? "template" : "science"; }

// The difference, its noise and its mask.
using Outputs = std::array<Array, 3>;

// The Python side has allocated the outputs, so they may be written.
ImageSubtractor::Images room_in(const Outputs& outputs, const ArrayView& science) {
  const auto room_of = [&](const Array& output, ElementType type) {
    if (!is_plain(output.view, type) || output.view.shape != science.shape || output.view.gpu != science.gpu)
      throw std::logic_error("an output does not suit the science image");
    return const_cast<void*>(output.view.data);
  };
  return {static_cast<float*>(room_of(outputs[0], ElementType::Float32)),
          static_cast<float*>(room_of(outputs[1], ElementType::Float32)),
          static_cast<std::uint16_t*>(room_of(outputs[2], ElementType::UInt16))};
}

Fields subtraction_fields(const TemplateSubtractor::Result& result, const std::vector<std::int64_t>& shape) {
  const auto image = [&](auto pixels) {
    return numpy_array(pixels.data(),
                       {static_cast<std::size_t>(shape[0]), static_cast<std::size_t>(shape[1])},
                       result.storage);
  };
  Fields fields = fields_of(result);
  if (result.storage) {
    fields["difference"] = image(result.difference);
    fields["noise"] = image(result.noise);
    fields["mask"] = image(result.mask);
  }
  fields["kernel_sum"] = result.kernel_sum;
  fields["convolved"] = convolved_image(result.template_was_convolved);
  fields["kernel_order"] = result.kernel_order;
  fields["kernel_width"] = result.kernel_width;
  fields["science_seeing"] = result.science_seeing;
  fields["template_seeing"] = result.template_seeing;
  fields["substamps"] = result.substamps;
  fields["difference_sigma"] = result.difference_sigma;
  fields["predicted_sigma"] = result.predicted_sigma;
  fields["poor_fit"] = result.poor_fit;
  fields["warnings"] = nb::tuple(nb::cast(in_python_words(result.warnings)));
  return fields;
}

void bind_template_subtractor(nb::module_& module) {
  nb::class_<Frame>(module, "Frame")
      .def(nb::init<Array, std::optional<Array>, std::optional<Array>, Settings>(), nb::arg("pixels"),
           nb::arg("noise").none(), nb::arg("mask").none(), nb::arg("header"));
  using Subtractor = Shared<TemplateSubtractor>;
  const auto make = [](Subtractor* self, const Frame& reference, Device device, const Settings& settings) {
    new (self) Subtractor(reference.views(), processor_of(device), settings);
  };
  const auto run = [](Subtractor& self, const Frame& science, const std::optional<Outputs>& copies) {
    const ArrayView& pixels = science.pixels.view;
    const ImageSubtractor::Images room = copies ? room_in(*copies, pixels) : ImageSubtractor::Images{};
    return subtraction_fields(self.run(science.views(), room), pixels.shape);
  };
  nb::class_<Subtractor>(module, "TemplateSubtractor")
      .def("__init__", make, nb::arg("template"), nb::arg("device").none(), nb::arg("settings"))
      .def("run", run, nb::arg("science"), nb::arg("copies").none());
}

// Makes NumPy's images for one output. The GIL guards it.
template <class T>
void bind_image_memory(nb::module_& module, const char* name) {
  const auto take = [](ResultMemory<T>& self, std::size_t rows, std::size_t columns) {
    const std::shared_ptr<T> pixels = self.take(rows * columns);
    return numpy_array(pixels.get(), {rows, columns}, pixels);
  };
  nb::class_<ResultMemory<T>>(module, name)
      .def(nb::init())
      .def("take", take, nb::arg("rows"), nb::arg("columns"));
}

void bind_image_subtractor(nb::module_& module) {
  using Subtractor = Shared<ImageSubtractor>;
  using Levels = std::array<float, 4>;
  const auto make = [](Subtractor* self, int width, int height, Levels science, Levels reference, int device,
                       const Settings& settings) {
    const auto detector = [](Levels given) {
      return ImageSubtractor::Detector{given[0], given[1], given[2], given[3]};
    };
    new (self) Subtractor(width, height, detector(science), detector(reference),
                          processor_of(device).value_or(Processor::cpu()), settings);
  };
  const auto run = [](Subtractor& self, const Array& science, const Array& reference,
                      const Outputs& outputs) {
    const ImageSubtractor::Fit fit = self.run(science.view, reference.view, room_in(outputs, science.view));
    Fields fields = fields_of(fit);
    fields["kernel_sum"] = fit.kernel_sum;
    fields["convolved"] = convolved_image(fit.template_was_convolved);
    return fields;
  };
  nb::class_<Subtractor>(module, "ImageSubtractor")
      .def("__init__", make, nb::arg("width"), nb::arg("height"), nb::arg("science"), nb::arg("template"),
           nb::arg("device"), nb::arg("settings"))
      .def("run", run, nb::arg("science"), nb::arg("template"), nb::arg("outputs"));
}

}  // namespace

void bind_subtraction(nb::module_& module) {
  bind_template_subtractor(module);
  bind_image_memory<float>(module, "ImageMemory");
  bind_image_memory<std::uint16_t>(module, "MaskMemory");
  bind_image_subtractor(module);
}

}  // namespace reprise::python
