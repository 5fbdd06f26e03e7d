#include <reprise/minkowski.hpp>

#include "python/calls.hpp"

namespace reprise::python {

void bind_minkowski(nb::module_& module) {
  using Analyser = Shared<VolumeAnalyser>;
  const auto make = [](Analyser* self, Device device, const Settings& settings) {
    new (self) Analyser(processor_of(device), settings);
  };
  const auto run = [](Analyser& self, const Array& volume, const std::vector<double>& thresholds) {
    const VolumeAnalyser::Curve curve = self.run(volume.view, thresholds);
    std::vector<Fields> all;
    for (const VolumeAnalyser::Result& one : curve.results) {
      Fields& fields = all.emplace_back(fields_of(curve));
      fields["volume"] = one.volume;
      fields["surface"] = one.surface;
      fields["mean_curvature"] = one.mean_curvature;
      fields["euler_6"] = one.euler_6;
      fields["euler_26"] = one.euler_26;
      fields["nan_voxels"] = curve.nan_voxels;
    }
    return all;
  };
  nb::class_<Analyser>(module, "VolumeAnalyser")
      .def("__init__", make, nb::arg("device").none(), nb::arg("settings"))
      .def("run", run, nb::arg("volume"), nb::arg("thresholds"));
}

}  // namespace reprise::python
