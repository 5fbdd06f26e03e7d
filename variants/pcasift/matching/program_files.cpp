// The matching's input and output as files.
#include "datasets/formats/npy.hpp"
#include "variants/pcasift/matching/workload.hpp"

namespace reprise::pcasift {
namespace {

template <auto list>
void write_descriptor_list(const Matching::Input& input, Path& file) {
  write_npy(file, "<f4", {(input.*list).size(), descriptor_length}, std::as_bytes(std::span(input.*list)));
}

void write_nearest_file(const Matching::Input& /*input*/, const Matching::Output& output, const Path& file) {
  std::vector<double> rows;
  for (const Nearest& nearest : output.nearest)
    rows.insert(rows.end(), {1.0 * nearest.place, nearest.best, nearest.next});
  write_npy(file, {output.nearest.size(), 3}, rows);
}

Checks check_nearest_file(const Matching::Input& input, const Matching::Output& reference,
                          const NamedFiles& given) {
  const HostArray<double> rows = read_npy<double>(given.at("nearest"), {input.queries.size(), 3});
  Matching::Output output = Matching::allocate(input);
  for (std::size_t k = 0; k < output.nearest.size(); ++k) {
    const double place = rows[3 * k];
    output.nearest[k] = {.best = static_cast<float>(rows[3 * k + 1]),
                         .next = static_cast<float>(rows[3 * k + 2]),
                         .place = place >= 0 && place <= INT32_MAX ? static_cast<int>(place) : -1};
  }
  return MatchingWorkload::check(input, reference, output);
}

}  // namespace

ProgramFiles<MatchingWorkload> MatchingWorkload::program_files() {
  return {
      .inputs = {{{"query_descriptors", "float32, a row of 36 for each"},
                  write_descriptor_list<&Input::queries>},
                 {{"candidate_descriptors", "the same"}, write_descriptor_list<&Input::candidates>}},
      .outputs =
          {{{"nearest",
             "a row for each query: the nearest candidate's number from 0, its squared distance, and that "
             "of the next nearest"},
            write_nearest_file}},
      .check = check_nearest_file};
}

}  // namespace reprise::pcasift
