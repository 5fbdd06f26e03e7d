// Where the processes that time cases run, and where their memory lies.
#pragma once

#include <string>
#include <vector>

#include "harness/results/machine_record.hpp"
#include "support/files.hpp"
#include "support/host_array.hpp"

namespace reprise {

/// The hardware threads that this program was started with. OMP_PROC_BIND and OMP_PLACES bind the first
/// thread to one of them before main() begins, so the thread's own affinity no longer tells.
const std::vector<int>& job_cpus();

/// How many threads can run at once: one for each of job_cpus(), within the job's quota.
int usable_threads();

/// The threads that a case gets unless --threads is given: usable_threads(), or fewer if OpenMP's variables
/// ask.
int default_threads();

/// If one of OpenMP's variables has cut default_threads(), says so. Otherwise the result is empty.
std::string why_fewer_threads();

/// Lets the calling thread run on all of job_cpus(), and returns this process's environment without the
/// variables that bind or limit OpenMP's threads. A child that is then started with that has the whole job.
/// Unless the user has said how idle threads wait, they are told to sleep soon.
std::vector<char*> unbind_for_children();

/// Describes the placement of such a child.
Binding describe_binding();

/// Touches each page from the one of `threads` OpenMP threads to which a static schedule gives it. Linux puts
/// a page on the NUMA node of the thread that first touches it.
FirstTouch::Touch parallel_touch(int threads);

/// The type of the file system that holds `path`, such as "ext4" or "lustre", according to the table
/// `mounts`.
std::string file_system_of(const Path& path, const Path& mounts = "/proc/self/mounts");

}  // namespace reprise
