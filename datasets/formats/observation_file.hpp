// Observations in files: PRESTO's .dat and .fft with their .inf, and SIGPROC's .tim and .fil. Every failure
// is an InputError that names the file.
#pragma once

#include "datasets/observation.hpp"
#include "support/files.hpp"

namespace reprise {

/// Recognises a SIGPROC file by its first bytes, and PRESTO's by their endings. The result is centred.
Observation read_observation(const Path& path);

/// These give the values as they are stored.
Observation read_sigproc(const Path& path);
Observation read_presto(const Path& path, Observation::Kind kind);

/// A series of real values, or a filterbank of bytes with evenly spaced channels.
void write_sigproc(const Path& path, const Observation& observation);
/// A series, as `path` and the .inf beside it.
void write_presto(const Path& path, const Observation& observation);

}  // namespace reprise
