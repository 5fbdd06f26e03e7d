#include <fmt/format.h>

#include <reprise/pcasift.hpp>

#include "harness/device/array_reader.hpp"
#include "harness/device/processor_choice.hpp"
#include "variants/pcasift/engine/defaults.hpp"
#include "variants/pcasift/model/matching.hpp"

namespace reprise {

using pcasift::Descriptor;
using pcasift::Matching;

namespace {

ArrayView checked_descriptors(const ArrayView& list, const std::string& name) {
  constexpr const char* axes = "(descriptor, 36), with at most 2^25 descriptors";
  ArrayView view = checked_view(list, name, 2, 2, axes);
  if (view.shape[0] > 1 << 25 || view.shape[1] != pcasift::descriptor_length)
    throw InputError(fmt::format("{} has the shape {}, but must be {}", name, shape_in_words(view), axes));
  return view;
}

// One of the two lists, and the reader that holds its copy on a GPU.
class DescriptorList {
 public:
  void load(const ArrayView& view, Processor processor, HostArray<Descriptor>& on_host,
            std::span<const Descriptor>& on_gpu, RunInfo& info) {
    const ArrayView plain = reader_.place(view, ElementType::Float32, processor);
    info.engine_s += reader_.link_s();
    if (!reader_.is_within(plain, -pcasift::largest_component, pcasift::largest_component))
      throw InputError("a descriptor has a component that is NaN, or beyond 1e18");
    const std::span list(static_cast<const Descriptor*>(plain.data), view.shape[0]);
    on_gpu = processor.is_gpu ? list : std::span<const Descriptor>();
    on_host.resize(processor.is_gpu ? 0 : list.size());
    std::copy_n(list.begin(), on_host.size(), on_host.begin());
  }

 private:
  ArrayReader reader_;
};

}  // namespace

struct FeatureMatcher::State {
  Engine<Matching>& load(const ArrayView& first, const ArrayView& second, Processor where, RunInfo& info) {
    const std::array lengths{first.shape[0], second.shape[0]};
    if (lengths != engine_lengths || !is_same_processor(where, engine_processor)) engine.reset();
    queries.load(first, where, input.queries, input.queries_on_gpu, info);
    candidates.load(second, where, input.candidates, input.candidates_on_gpu, info);
    engine_lengths = lengths;
    engine_processor = where;
    return engine ? *engine : engine.emplace(input, where);
  }

  std::optional<Processor> processor;
  DescriptorList queries;
  DescriptorList candidates;
  Matching::Input input;
  std::array<std::int64_t, 2> engine_lengths{};
  Processor engine_processor;
  std::optional<Engine<Matching>> engine;
};

FeatureMatcher::FeatureMatcher(std::optional<Processor> processor) : state_(std::make_unique<State>()) {
  state_->processor = processor;
}

FeatureMatcher::FeatureMatcher(FeatureMatcher&&) noexcept = default;
FeatureMatcher& FeatureMatcher::operator=(FeatureMatcher&&) noexcept = default;
FeatureMatcher::~FeatureMatcher() = default;

FeatureMatcher::Result FeatureMatcher::run(const ArrayView& first, const ArrayView& second, double ratio) {
  const ArrayView queries = checked_descriptors(first, "the first list");
  const ArrayView candidates = checked_descriptors(second, "the second list");
  if (std::isnan(ratio) || ratio < 0 || ratio > 1)
    throw InputError(fmt::format("the ratio is {}, but must be from 0 to 1", ratio));
  const auto pairs = static_cast<double>(queries.shape[0] * candidates.shape[0]);
  Result result;
  ProcessorChoice<Matching>(state_->processor, queries.gpu ? queries.gpu : candidates.gpu)
      .run(pcasift::one_core_s_per_pair * pairs, pcasift::matching_gpu_start_s, result,
           [&](Processor processor) {
             if (pairs == 0) return;
             Engine<Matching>& engine = state_->load(queries, candidates, processor, result);
             const Stopwatch watch;
             const std::vector<pcasift::Match> matches = engine.run().matches(ratio);
             result.engine_s += watch.seconds();
             result.matches.resize(matches.size());
             std::ranges::transform(matches, result.matches.begin(), [](const pcasift::Match& one) {
               return Match{one.first, one.second, one.distance, one.ratio};
             });
           });
  return result;
}

}  // namespace reprise
