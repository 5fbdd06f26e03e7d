#include <nanobind/stl/array.h>

#include <reprise/pcasift.hpp>

#include "python/calls.hpp"

namespace reprise::python {
namespace {

nb::object table_of(std::span<FeatureFinder::Feature> features, const std::shared_ptr<void>& owner) {
  constexpr std::size_t columns = 40;
  static_assert(sizeof(FeatureFinder::Feature) == columns * sizeof(float));
  return numpy_array(reinterpret_cast<float*>(features.data()), {features.size(), columns}, owner);
}

template <class T>
nb::object column_of(const std::vector<FeatureMatcher::Match>& matches, T FeatureMatcher::Match::* member) {
  const auto column = std::make_shared<std::vector<T>>();
  column->reserve(matches.size());
  for (const FeatureMatcher::Match& match : matches) column->push_back(match.*member);
  return numpy_array(column->data(), {column->size()}, column);
}

void bind_finder(nb::module_& module) {
  using Finder = Shared<FeatureFinder>;
  const auto make = [](Finder* self, Device device, const std::string& projection) {
    new (self) Finder(processor_of(device), projection);
  };
  const auto run = [](Finder& self, const Array& pictures, std::optional<std::array<double, 2>> shades,
                      bool stretch) {
    const FeatureFinder::Found found = self.run(pictures.view, FeatureFinder::Shading{shades, stretch});
    nb::list tables;
    for (const auto features : found.features) tables.append(table_of(features, found.storage));
    Fields fields = fields_of(found);
    fields["tables"] = tables;
    return fields;
  };
  nb::class_<Finder>(module, "FeatureFinder")
      .def("__init__", make, nb::arg("device").none(), nb::arg("projection"))
      .def("run", run, nb::arg("pictures"), nb::arg("shades").none(), nb::arg("stretch"));
}

void bind_matcher(nb::module_& module) {
  using Matcher = Shared<FeatureMatcher>;
  const auto make = [](Matcher* self, Device device) { new (self) Matcher(processor_of(device)); };
  const auto run = [](Matcher& self, const Array& first, const Array& second, double ratio) {
    using Match = FeatureMatcher::Match;
    const FeatureMatcher::Result result = self.run(first.view, second.view, ratio);
    Fields fields = fields_of(result);
    fields["index1"] = column_of(result.matches, &Match::first);
    fields["index2"] = column_of(result.matches, &Match::second);
    fields["distance"] = column_of(result.matches, &Match::distance);
    fields["ratio"] = column_of(result.matches, &Match::ratio);
    return fields;
  };
  nb::class_<Matcher>(module, "FeatureMatcher")
      .def("__init__", make, nb::arg("device").none())
      .def("run", run, nb::arg("first"), nb::arg("second"), nb::arg("ratio"));
}

}  // namespace

void bind_pcasift(nb::module_& module) {
  bind_finder(module);
  bind_matcher(module);
}

}  // namespace reprise::python
