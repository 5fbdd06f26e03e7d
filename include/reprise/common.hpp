// What the four libraries share. Their failures throw std::runtime_error, with a line that gives the cause.
//
// Each class does its one-time work when it is made, and owns its input, which a GPU can then read at full
// speed. It starts as zeros. Fill it, run, and repeat. Use an object from one thread at a time.
#pragma once

#include <map>
#include <string>

namespace reprise {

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
