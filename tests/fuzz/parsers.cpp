// libFuzzer's entry to the parsers that we wrote; REPRISE_FUZZ names one. Each must take its input or throw
// InputError.
#include <fstream>

#include "datasets/formats/observation_file.hpp"
#include "datasets/formats/positions.hpp"
#include "datasets/formats/raster/raster.hpp"
#include "datasets/formats/volume/stack_description.hpp"
#include "datasets/formats/volume_file.hpp"
#include "reports/render/data_formats.hpp"
#include "reports/render/report.hpp"
#include "reprise/errors.hpp"
#include "support/scratch.hpp"
#include "variants/pcasift/tool/key_file.hpp"

namespace reprise {
namespace {

void use_result(const Path& file) {
  const std::vector<Machine> machines = load_machines({file, file});
  const Document report = report_on(machines, {}, {});
  for (const auto render : {render_csv, render_latex, render_markdown}) render(report);
  render_markdown(report_on_cluster(machines, examine_cluster(machines, {}, 0.1)));
  render_json(spec_from(machines[0], 0.1));
}

void use_paper(const Path& file) {
  const Paper paper = parse_paper(read_text_file(file), file);
  const Case timed{.status = Status::Passed, .total = summarise({1, 2, 3}), .processes = {0, 1, 2}};
  Document document;
  for (const bool quick : {false, true}) static_cast<void>(paper.recipes(quick));
  const Evidence evidence{.find_case = [&](const CaseRecipe&) { return &timed; }};
  add_reproduction(document,
                   {.paper = paper, .outcomes = {evaluate_paper(paper, {.sources = {{}}}, evidence)}}, 0, 1);
  render_csv(document);
}

void use_inf(const Path& file) {
  const Path series = Path(file).replace_extension(".dat");
  if (!std::filesystem::exists(series))
    std::ofstream(series) << std::string(512, 'a') << std::string(512, 'b');
  read_observation(series);
}

// A few compressed bytes may rightly stand for a large picture or volume, and that is left unread.
constexpr std::size_t most_bytes = 1 << 22;

void use_picture(const Path& file) {
  const auto decoder = open_decoder(file);
  if (decoder->page().bytes() <= most_bytes)
    decoder->read(std::vector<std::byte>(decoder->page().bytes()).data());
}

void use_volume(const Path& file) {
  const auto reader = open_volume(file, {.channel = 1, .frame = 1});
  if (reader->extent.voxels() * size_of(reader->type) <= most_bytes) read_volume(*reader);
}

void use_description(const Path& file) {
  const StackDescription stack = describe_stack(
      {.width = 3, .height = 2, .resolution = {2, 2, "cm"}, .description = read_text_file(file)}, file);
  if (stack.calibration.apply) stack.calibration.apply(7);
}

// The key is the name of the parser, and also the ending of the file that it is given.
const std::map<std::string, void (*)(const Path&)> parsers{
    {"bmp", use_picture},
    {"description", use_description},
    {"fil", [](const Path& file) { read_observation(file); }},
    {"inf", use_inf},
    {"key", [](const Path& file) { pcasift::read_key_file(file); }},
    {"mha", use_volume},
    {"mrc", use_volume},
    {"nii", use_volume},
    {"npy", [](const Path& file) { read_volume(*open_npy_volume(file, /*allows_a_line=*/true)); }},
    {"nrrd", use_volume},
    {"paper", use_paper},
    {"pgm", use_picture},
    {"positions", [](const Path& file) { read_positions(file); }},
    {"result", use_result},
    {"spec", [](const Path& file) {
       test_nodes(read_spec(file, {{"w", {{"v"}, {"n"}, {"s"}}}}), {Machine{}}, Catalogue{}, Promise{});
     }}};

}  // namespace
}  // namespace reprise

// NOLINTNEXTLINE(bugprone-exception-escape): any other exception is a finding.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace reprise;
  static const char* const chosen = std::getenv("REPRISE_FUZZ");
  static const std::string name = chosen != nullptr ? chosen : "result";
  static const ScratchFolder folder;
  const Path file = folder.path() / ("input." + name);
  std::ofstream(file, std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes), static_cast<std::streamsize>(size));
  try {
    parsers.at(name)(file);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
