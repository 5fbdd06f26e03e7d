#include "datasets/formats/observation_file.hpp"

#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {

Observation read_observation(const Path& path, const PlaceSamples& place) {
  require_readable(path);
  const std::string start = read_start(path, 16);
  const std::string ending = lower_case(path.extension());
  Observation observation;
  if (start.ends_with("HEADER_START") || ending == ".fil" || ending == ".tim") {
    observation = read_sigproc(path, place);
  } else if (start.starts_with("SIMPLE  =")) {
    observation = read_psrfits(path, place);
  } else if (ending == ".dat" || ending == ".fft") {
    observation =
        read_presto(path, ending == ".dat" ? Observation::Kind::Series : Observation::Kind::Spectrum);
  } else {
    throw InputError(path.string() +
                     (ending == ".inf"
                          ? ": only describes the data; name its .dat or .fft"
                          : ": is not a PRESTO .dat or .fft, a SIGPROC .tim or .fil, or PSRFITS"));
  }
  centre(observation, path);
  return observation;
}

}  // namespace reprise
