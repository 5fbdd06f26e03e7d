#include "python/calls.hpp"

#include <omp.h>

#include <algorithm>

#include "support/job_limits.hpp"

namespace reprise::python {

std::optional<Processor> processor_of(Device device) {
  if (!device) return std::nullopt;
  return *device < 0 ? Processor::cpu() : Processor::gpu(*device);
}

Fields fields_of(const RunInfo& info) {
  nb::dict fields;
  fields["variant"] = info.variant;
  fields["notes"] = nb::tuple(nb::cast(in_python_words(info.notes)));
  fields["engine_s"] = info.engine_s;
  return fields;
}

std::string in_python_words(std::string text) {
  for (std::size_t start = text.find("--"); start != std::string::npos; start = text.find("--", start + 1)) {
    if (start > 0 && text[start - 1] != ' ') continue;
    text.erase(start, 2);
    const std::size_t end =
        std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", start), text.size());
    std::replace(text.data() + start, text.data() + end, '-', '_');
  }
  return text;
}

std::vector<std::string> in_python_words(std::vector<std::string> texts) {
  for (std::string& text : texts) text = in_python_words(std::move(text));
  return texts;
}

EngineCall::EngineCall() : threads_before_(omp_get_max_threads()) {
  omp_set_num_threads(threads_within_limit(threads_before_));
}

EngineCall::~EngineCall() { omp_set_num_threads(threads_before_); }

}  // namespace reprise::python
