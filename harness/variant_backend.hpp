#pragma once

#include "harness/device/engine.hpp"
#include "harness/variant.hpp"

namespace reprise {

/// A registered variant as the backend of a command. `device` matters only if the variant needs a GPU.
template <class Job>
Backend<Job> variant_backend(const VariantEntry& entry, const Parameters& parameters, int device) {
  return {.name = entry.info.name,
          .gpu = uses_gpu(entry.info.needs) ? std::optional(device) : std::nullopt,
          .make = [&entry, parameters](const typename Job::Input& input, typename Job::Output& output) {
            return make_variant<Job>(entry, {input, output, parameters});
          }};
}

}  // namespace reprise
