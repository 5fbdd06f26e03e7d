// Reads a spec against this program's registry, and plans the run that it asks for.
#pragma once

#include "harness/run/plan.hpp"
#include "reports/accept/spec.hpp"

namespace reprise::cli {

/// Also completes each job's problem, and takes the digests of the input files that are at hand. The spec
/// may use any name that the registry or the `results` know. Throws InputError.
Spec load_spec(const Path& file, const std::vector<Machine>& results);

/// Runs the problem of each job and limit once on the CPU, unverified, and says how that went. Throws
/// InputError if no vendor could do one. A problem that is only too large for this machine is no error.
void try_spec(const Spec& spec, const Path& file);

/// The cases of the spec's jobs and limits. A job gets the tuned variants, or those that `common` names, and
/// any of its programs. Throws InputError.
std::vector<CaseKey> cases_of_spec(const Spec& spec, const Selection& common);

}  // namespace reprise::cli
