// Everything that an outside program starts, however it detaches itself.
#pragma once

#include <sys/types.h>

#include <vector>

namespace reprise {

/// While one of these lives, an orphan among this process's descendants becomes its child, and so can be
/// found. The children that the process had before are no part of the tree. There may be only one at a time.
class ProcessTree {
 public:
  ProcessTree();
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;
  /// Ends the tree.
  ~ProcessTree();

  /// Kills every process of the tree, and waits until all are gone. Any thread may call it.
  static void end();
  /// The CPU time of the tree's processes, those that have ended included. Only differences have a meaning.
  /// For a living process it is counted in the kernel's ticks, which are usually 10 ms.
  static double cpu_seconds();
  /// The part of that which belongs to processes that have ended. It is exact.
  static double ended_cpu_seconds();
};

}  // namespace reprise
