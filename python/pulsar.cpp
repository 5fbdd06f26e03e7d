#include <reprise/pulsar.hpp>

#include "python/calls.hpp"

namespace reprise::python {
namespace {

nb::dict candidate_fields(const PulsarSearcher::Candidate& candidate) {
  nb::dict fields;
  fields["frequency_hz"] = candidate.frequency_hz;
  fields["period_s"] = 1 / candidate.frequency_hz;
  fields["z"] = candidate.z;
  fields["dm"] = candidate.dm;
  fields["harmonics"] = candidate.harmonics;
  fields["power"] = candidate.power;
  fields["sigma"] = candidate.sigma;
  fields["false_alarms"] = candidate.false_alarms;
  return fields;
}

}  // namespace

void bind_pulsar(nb::module_& module) {
  using Searcher = Shared<PulsarSearcher>;
  const auto make = [](Searcher* self, Device device, const Settings& settings) {
    new (self) Searcher(processor_of(device), settings);
  };
  const auto run = [](Searcher& self, const Array& samples, double sample_s,
                      const std::vector<double>& channel_mhz, double dm) {
    const PulsarSearcher::Result result =
        self.run(PulsarSearcher::Recording{samples.view, sample_s, channel_mhz, dm});
    nb::list candidates;
    for (const PulsarSearcher::Candidate& one : result.candidates) candidates.append(candidate_fields(one));
    Fields fields = fields_of(result);
    fields["candidates"] = candidates;
    fields["trial_dms"] = result.trial_dms;
    fields["masked_channels"] = result.masked_channels;
    fields["masked_share"] = result.masked_share;
    fields["samples"] = result.samples;
    fields["duration_s"] = result.duration_s;
    fields["sigma_threshold"] = result.sigma_threshold;
    fields["cells_over_threshold"] = result.cells_over_threshold;
    fields["false_alarms_expected"] = result.false_alarms_expected;
    return fields;
  };
  nb::class_<Searcher>(module, "PulsarSearcher")
      .def("__init__", make, nb::arg("device").none(), nb::arg("settings"))
      .def("run", run, nb::arg("samples"), nb::arg("sample_s"), nb::arg("channel_mhz"), nb::arg("dm"));
}

}  // namespace reprise::python
