// Whether a case's time could be had by doing all of the work. These checks look at finished cases.
#pragma once

#include <functional>

#include "harness/results/case.hpp"
#include "harness/results/machine_record.hpp"

namespace reprise {

/// Reports a variant that is fast only on an input that it has seen, whether it keeps an answer, a part of
/// one, or a result of its constructor. A process has only one unseen input, so each further try takes
/// another: `trial` returns the case of an UnseenTrial, or nothing if that process failed.
std::string check_unseen_time(const Case& passed,
                              const std::function<std::optional<Case>(bool starts_altered)>& trial);

/// The reason that such a check gives. `subject` starts it, as "it takes" does.
std::string describe_unseen_time(const char* subject, double unseen_s, double seen_s);

/// Reports a time that is far under its floor. A ceiling can be measured low on a busy machine, so
/// `measure_again` is asked for new ones before that is believed.
std::string check_floor(const Case& passed, const Ceilings& ceilings,
                        const std::function<Ceilings()>& measure_again);

/// Reports a stream of jobs that took far less time each than both the case's samples and a job on an unseen
/// input.
std::string check_sustained_rate(double job_s, double sampled_s, double unseen_s);

}  // namespace reprise
