// For a job that fills the memory there is, and so must know how much of its limit is taken already.
#pragma once

namespace reprise {

/// The bytes of memory_limit() that are left for arrays once `threads` more threads have started. The code
/// and the threads' stacks take little memory, but `ulimit -v` and `-d` count their addresses. It is negative
/// if those alone exceed the limit.
double memory_room(int threads);

/// Under `ulimit -v`, makes the threads that start from now on share one heap. glibc would reserve 64 MiB of
/// addresses for each thread's own.
void share_heap_under_address_limit();

}  // namespace reprise
