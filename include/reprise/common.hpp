// What the four libraries share. They report failures with the exceptions of errors.hpp.
//
// Each class does its one-time work when it is constructed. It owns its input, so that a GPU can read that
// memory at full speed. The input starts as zeros: fill it, call run(), and repeat.
//
// Use each object from one thread at a time. Different objects may be used on different threads at once. No
// call changes the thread's current CUDA device.
#pragma once

#include <map>
#include <reprise/errors.hpp>
#include <string>

namespace reprise {

/// Where a job runs.
struct Processor {
  /// On all of OpenMP's threads.
  static Processor cpu() { return {}; }
  static Processor gpu(int number = 0) { return {true, number}; }

  bool is_gpu = false;
  int number = 0;
};

/// Parameters as `reprise list` shows them, such as {{"harmonics", "32"}}. The rest keep their defaults.
using Settings = std::map<std::string, std::string>;

}  // namespace reprise
