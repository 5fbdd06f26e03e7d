#include "variants/pcasift/matching/workload.hpp"

#include <algorithm>

#include "datasets/formats/npy.hpp"
#include "datasets/random.hpp"
#include "harness/checks.hpp"
#include "harness/workload.hpp"

namespace reprise::pcasift {
namespace {

const RegisterWorkload<MatchingWorkload, Matching> matching_workload{
    {.metrics = MatchingWorkload::metrics, .program_files = MatchingWorkload::program_files}};

constexpr double distance_tolerance = 40 * 0x1p-24;
constexpr const char* why_distances_differ = "a sum of 36 squares in fp32 has at most 40 roundings";

Parameters list_lengths(double queries, double candidates) {
  return {{{"queries", queries}, {"candidates", candidates}}};
}

// Principal components fall off in variance, and files hold them as whole numbers.
Descriptor drawn_around(const Descriptor& centre, double spread, Random random) {
  Descriptor descriptor{};
  for (int d = 0; d < descriptor_length; ++d)
    descriptor[d] =
        static_cast<float>(std::trunc(centre[d] + spread * random.normal_pair()[0] / std::sqrt(d + 1.0)));
  return descriptor;
}

double exact_distance(const Descriptor& first, const Descriptor& second) {
  double sum = 0;
  for (int d = 0; d < descriptor_length; ++d) sum += std::pow(double{first[d]} - second[d], 2);
  return sum;
}

// The distance to the candidate that an answer names.
double distance_to_named(const Matching::Input& input, std::size_t query, const Nearest& answer) {
  const bool is_listed = answer.place >= 0 && answer.place < std::ssize(input.candidates);
  return is_listed ? exact_distance(input.queries[query], input.candidates[answer.place]) : HUGE_VAL;
}

}  // namespace

WorkloadInfo MatchingWorkload::info() {
  const auto length = [](const char* name, const char* description) -> ParameterSpec {
    return {.name = name,
            .description = description,
            .default_value = 8000.0,
            .numbers = Numbers::Whole,
            .low = 2,
            .high = 1 << 24};
  };
  return {.field = "pcasift",
          .description = "finds the two nearest of one list's descriptors to each of another's",
          .stages = {"upload", "search", "download"},
          .parameters = {length("queries", "descriptors of the first image, of which half have a partner"),
                         length("candidates", "descriptors of the second")},
          .sizes = {{"quick", {list_lengths(1400, 1400)}},
                    {"paper", {list_lengths(8000, 8000)}},
                    {"large", {list_lengths(30000, 20000)}}}};
}

Matching::Input MatchingWorkload::load(const InputRequest& request) {
  constexpr double spread = 3000;
  const int queries = request.parameters.integer("queries");
  const int candidates = request.parameters.integer("candidates");
  require_memory(2.0 * sizeof(Descriptor) * (queries + candidates), "choose fewer queries or candidates");
  Input input{HostArray<Descriptor>(queries), HostArray<Descriptor>(candidates)};
  for (int k = 0; k < candidates; ++k)
    input.candidates[k] = drawn_around({}, spread, Random(request.seed, 0, k));
  for (int k = 0; k < queries; ++k) {
    Random random(request.seed, 1, k);
    const Descriptor& partner =
        input.candidates[static_cast<int>(random.uniform(0, candidates)) % candidates];
    input.queries[k] =
        k % 2 == 0 ? drawn_around(partner, spread / 3, random) : drawn_around({}, spread, random);
  }
  return input;
}

// These are arrays as `features` writes them, with every keypoint at the origin.
std::vector<Path> MatchingWorkload::generate(const InputRequest& request) {
  std::vector<Path> files = request.paths_for({"first.npy", "second.npy"});
  const Input input = load(request);
  for (auto file = files.begin(); const auto* list : {&input.queries, &input.candidates}) {
    std::vector<float> rows;
    for (const Descriptor& descriptor : *list) {
      rows.insert(rows.end(), {0, 0, 1, 0});
      rows.insert(rows.end(), descriptor.begin(), descriptor.end());
    }
    write_npy(*file++, "<f4", {list->size(), 4 + descriptor_length}, std::as_bytes(std::span(rows)));
  }
  return files;
}

// No descriptor stays as it was, and no distance does.
void MatchingWorkload::alter(Input& input) {
  for (Descriptor& query : input.queries) query[0] = 7 - query[0];
  for (Descriptor& candidate : input.candidates) candidate[1] = 7 - candidate[1];
}

// An exact search may rule a pair out by its first components, so the floor counts only the bytes.
Work MatchingWorkload::work(const Input& input) {
  return {.bytes = static_cast<double>(sizeof(Descriptor) * (input.queries.size() + input.candidates.size())),
          .stages = {"search"}};
}

// Two candidates may tie within the rounding, so it is the named one's distance that must agree, not its
// place.
Checks MatchingWorkload::check(const Input& input, const Output& reference, const Output& output) {
  ErrorTally errors(3);
  for (std::size_t k = 0; k < input.queries.size(); ++k) {
    const Nearest& expected = reference.nearest[k];
    errors.add(3 * k, expected.best, output.nearest[k].best, expected.best);
    errors.add(3 * k + 1, expected.next, output.nearest[k].next, expected.next);
    errors.add(3 * k + 2, expected.best, distance_to_named(input, k, output.nearest[k]), 2.0 * expected.best);
  }
  return {errors.worst("distance", 2 * distance_tolerance, why_distances_differ)};
}

// Up to 64 of the queries are searched again, in double precision.
Checks MatchingWorkload::check_alone(const Input& input, const Output& output) {
  ErrorTally errors(3);
  std::vector<double> distances(input.candidates.size());
  for (std::size_t k = 0; k < input.queries.size(); ++k) {
    const Nearest& answer = output.nearest[k];
    const double named = distance_to_named(input, k, answer);
    errors.add(3 * k + 2, named, answer.best, named);
    if (k % (input.queries.size() / 64 | 1U) != 0) continue;
    std::ranges::transform(input.candidates, distances.begin(), [&](const Descriptor& candidate) {
      return exact_distance(input.queries[k], candidate);
    });
    std::ranges::partial_sort(distances, distances.begin() + 2);
    errors.add(3 * k, distances[0], answer.best, distances[0]);
    errors.add(3 * k + 1, distances[1], answer.next, distances[1]);
  }
  return {errors.worst("distance_in_fp64", distance_tolerance, why_distances_differ)};
}

Metrics MatchingWorkload::metrics(const Input& /*input*/, const Output& output) {
  return {{"matches", output.matches(0.8).size()}};
}

}  // namespace reprise::pcasift
