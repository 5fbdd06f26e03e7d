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

using Matches = std::vector<FeatureMatcher::Match>;

template <class T>
nb::object column_of(const std::shared_ptr<Matches>& matches, T FeatureMatcher::Match::* member) {
  static_assert(sizeof(FeatureMatcher::Match) == 4 * sizeof(T));
  T* const first = matches->empty() ? nullptr : &(matches->front().*member);
  return numpy_array(first, {matches->size()}, matches, {4});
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
    FeatureMatcher::Result result = self.run(first.view, second.view, ratio);
    const auto matches = std::make_shared<Matches>(std::move(result.matches));
    Fields fields = fields_of(result);
    fields["index1"] = column_of(matches, &Match::first);
    fields["index2"] = column_of(matches, &Match::second);
    fields["distance"] = column_of(matches, &Match::distance);
    fields["ratio"] = column_of(matches, &Match::ratio);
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
