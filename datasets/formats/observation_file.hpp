// Observations in files: PRESTO's .dat and .fft with their .inf, SIGPROC's .tim and .fil, and PSRFITS. Every
// failure is an InputError that names the file.
#pragma once

#include "datasets/observation.hpp"
#include "support/files.hpp"

namespace reprise {

/// Recognises SIGPROC and PSRFITS files by their first bytes, and PRESTO's by their endings. The result is
/// centred. Its samples are in memory, unless `place` puts them elsewhere.
Observation read_observation(const Path& path, const PlaceSamples& place = {});

/// These give the values as they are stored.
Observation read_sigproc(const Path& path, const PlaceSamples& place = {});
/// Samples that are missing, or have no weight, are NaN. Where the stored bytes differ from the true values
/// only by a constant scale and offset for each channel, it keeps the bytes.
Observation read_psrfits(const Path& path, const PlaceSamples& place = {});
Observation read_presto(const Path& path, Observation::Kind kind);

/// A series of real values, or a filterbank of bytes with evenly spaced channels.
void write_sigproc(const Path& path, const Observation& observation);
/// A series, as `path` and the .inf beside it.
void write_presto(const Path& path, const Observation& observation);

}  // namespace reprise
