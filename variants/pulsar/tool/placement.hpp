// Shares out the memory of a search, and decides whether a filterbank's samples fit in it.
#pragma once

#include "variants/pulsar/model/search_plan.hpp"

namespace reprise::pulsar {

class Placement {
 public:
  /// Make it before the job allocates anything or starts a thread.
  Placement();

  /// In a batch, waits until the other jobs leave room for these samples. It must be the job's first request
  /// for memory, from which the batch learns how many such jobs can run at once.
  void await_room(const Observation& filterbank, bool has_bytes) const;

  /// Gives the filterbank a scratch file and a note, unless its samples fit in memory beside the search's
  /// other arrays. Returns the bytes that are left for further trials. Throws InputError if not even one
  /// trial fits, or if there is no room for the file.
  double place(Observation& filterbank, bool has_bytes, const SearchPlan& plan) const;

 private:
  double room_;   ///< For the whole process.
  double share_;  ///< What this job should keep within, if it can.
};

}  // namespace reprise::pulsar
