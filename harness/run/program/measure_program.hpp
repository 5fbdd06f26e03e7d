#pragma once

#include "harness/run/task.hpp"

namespace reprise {

/// Verifies and times an outside program, as one launch of its case. Bad input throws InputError; every other
/// outcome is the case's status.
Case measure_program(const CaseKey& key, const ProgramSampling& task);

/// Keeps other processes of this user from reading this one's memory, which will hold the answers.
void guard_memory();

}  // namespace reprise
