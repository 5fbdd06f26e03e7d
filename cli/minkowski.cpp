#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cli/common.hpp"
#include "cli/listing.hpp"
#include "cli/solving.hpp"
#include "harness/results/json.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"
#include "variants/minkowski/engine/settings.hpp"
#include "variants/minkowski/io/scale.hpp"
#include "variants/minkowski/tool/measure_file.hpp"
#include "variants/minkowski/tool/settings.hpp"

namespace reprise::cli {
namespace {

using namespace minkowski;

// The columns of a table or a CSV file.
Json figures_of(const Threshold& threshold, const Functionals& functionals, const Counts& counts) {
  Json row{{"threshold", threshold.level}};
  for (const auto& [label, member] : functional_names) {
    const double value = functionals.*member;
    const bool is_count = std::string_view(label).starts_with("euler") && value == std::floor(value);
    row[label] = is_count ? Json(static_cast<std::int64_t>(value)) : Json(value);
  }
  row["nan_voxels"] = counts.nans;
  return row;
}

class MeasureVolume : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"file", &file_, "A TIFF stack, a folder of slices, MRC, NRRD, NIfTI, MetaImage, .npy, FITS or raw",
         true},
        {"--threshold", &levels_,
         "A level, a list such as 80,90, or a range FIRST:LAST:STEP; may be repeated", true},
        {"--op", &op_, "How the object's voxels compare with it: ge, gt, le, lt, eq or ne"},
        {"--spacing", &spacing_, "A voxel's size, X,Y,Z or one for all, in place of the file's"},
        {"--unit", &unit_, "The unit of --spacing, or the one to convert the file's voxel size to"},
        {"--channel", Bounded<int>{&choice_.channel, 1, 1 << 30},
         "Which channel of a file with several, from 1"},
        {"--frame", Bounded<int>{&choice_.frame, 1, 1 << 30}, "Which volume of a series in time, from 1"},
        {"--border", &border_,
         "padded closes objects that the volume's faces cut; interior leaves them open"},
        {"--shape", &shape_, "Of a raw file: X,Y,Z, with x the fastest"},
        {"--type", &type_, "Of a raw file: u8, u16, i16, f32, f64 and so on"},
        {"--offset", Bounded<std::uint64_t>{&offset_, 0, std::uint64_t{1} << 53U},
         "Of a raw file: bytes before the voxels (0)"},
        {"--big-endian", &big_endian_, "Of a raw file"}};
    listing_.add_to(options, "Give JSON: an array, for a list or range of thresholds");
    options.insert(options.end(),
                   {{"--histogram", &histogram_, "Add the 256 pattern counts to the JSON or CSV"},
                    {"--slab-mib", Bounded<int>{&slab_mib_, 1, 1 << 20},
                     "The most of the volume to hold at once (256)"}});
    backend_.add_to(options, Minkowski::name);
    return {"minkowski", "Measure the volume, surface, curvature and Euler number of a thresholded volume",
            "reprise minkowski scan.tif --threshold 60:120:10 --spacing 1.3 --out scan.csv", options};
  }

  int execute(const Arguments& /*command_line*/) override {
    const bool is_pattern = file_.find_first_of("*?") != std::string::npos;
    outputs.protect(is_pattern ? std::filesystem::absolute(file_).parent_path() : Path(file_));
    listing_.prepare(
        outputs,
        R"(threshold,volume,surface,mean_curvature,euler_6,euler_26,nan_voxels(\n|,pattern|,spacing_x)|)"
        R"(\[?\s*\{\s*"threshold": [^,]*,\s*"volume": [^,]*,\s*"surface": [^,]*,\s*"mean_curvature")");
    if (histogram_ && listing_.is_table()) throw InputError("--histogram needs --json or --csv");
    complete_request();
    request_.backend = backend_.apply<Minkowski>();
    const auto reader = open();
    scale_ = choose_scale(file_, reader->voxel_size, given_spacing_, unit_);
    request_.spacing = scale_.spacing;
    states_scale_ = reader->voxel_size || !unit_.empty();
    FileReport report = measure_file(*reader, request_);
    report.notes.insert(report.notes.end(), scale_.notes.begin(), scale_.notes.end());
    listing_.deliver(render(report));
    if (listing_.wants_commentary())
      say(
          fmt::format("Measured {} x {} x {} voxels of size {} ({}); the object is value {} threshold, and "
                      "the border {}.",
                      report.extent.x, report.extent.y, report.extent.z, scale_.in_words(), report.variant,
                      op_, border_));
    for (const std::string& note : report.notes) say("note: " + note);
    return exit_ok;
  }

 private:
  void complete_request() {
    const std::map<std::string, std::string> symbols{{">=", "ge"}, {">", "gt"},  {"<=", "le"},
                                                     {"<", "lt"},  {"==", "eq"}, {"!=", "ne"}};
    op_ = to_string(parse_option(op_parameter(), symbols.contains(op_) ? symbols.at(op_) : op_));
    border_ = to_string(parse_option(border_parameter(), border_));
    for (const double level : parse_levels(fmt::to_string(fmt::join(levels_, ","))))
      request_.thresholds.push_back({op_named(op_), level});
    request_.border = border_named(border_);
    if (!spacing_.empty()) given_spacing_ = parse_spacing(spacing_);
    request_.slab_bytes = static_cast<std::size_t>(slab_mib_) << 20U;
  }

  [[nodiscard]] std::unique_ptr<VolumeReader> open() const {
    if (shape_.empty() && type_.empty() && offset_ == 0 && !big_endian_) return open_volume(file_, choice_);
    if (choice_.channel > 1 || choice_.frame > 1)
      throw InputError("a raw file has one channel and one frame");
    return open_raw_volume(file_, parse_raw_format(shape_, type_, big_endian_, offset_));
  }

  // Without a size in the file there is no doubt which was used, and a CSV file stays all numbers. A unit's
  // name needs no quotes.
  [[nodiscard]] std::string with_scale(const std::string& text) const {
    if (!states_scale_) return text;
    if (listing_.is_table()) {
      return text + fmt::format("\nA voxel is {}.", scale_.in_words()) +
             (scale_.unit.empty()
                  ? "\n"
                  : fmt::format(" Volume is in {0}³, surface in {0}² and mean curvature in {0}.\n",
                                scale_.unit));
    }
    const std::string cells =
        fmt::format("{},{},{}", fmt::join(scale_.spacing, ","), scale_.unit, scale_.source_name());
    std::string csv;
    for (const std::string& line : split(text, "\n"))
      csv += fmt::format("{},{}\n", line,
                         csv.empty() ? "spacing_x,spacing_y,spacing_z,unit,spacing_from" : cells);
    return csv;
  }

  [[nodiscard]] std::string render(const FileReport& report) const {
    Json rows = Json::array();
    for (std::size_t k = 0; k < request_.thresholds.size(); ++k) {
      const Counts& counts = report.analyses.counts[k];
      Json row = figures_of(request_.thresholds[k], report.analyses.functionals[k], counts);
      if (listing_.is_json()) {
        row.update(Json{{"file", file_},
                        {"op", op_},
                        {"border", border_},
                        {"spacing", request_.spacing},
                        {"unit", scale_.unit.empty() ? Json() : Json(scale_.unit)},
                        {"spacing_from", scale_.source_name()},
                        {"shape", {report.extent.x, report.extent.y, report.extent.z}},
                        {"variant", report.variant},
                        {"notes", report.notes}});
        if (histogram_) row["histogram"] = counts.patterns;
      } else if (histogram_) {
        for (int p = 0; p < pattern_count; ++p) row[fmt::format("pattern_{}", p)] = counts.patterns[p];
      }
      rows.push_back(std::move(row));
    }
    if (!listing_.is_json()) return with_scale(listing_.tabulate(rows.front(), rows));
    // A range gives an array even if it has one level, so that a script knows what to expect.
    return to_text(rows.size() > 1 || levels_.front().find(':') != std::string::npos ? rows : rows.front());
  }

  FileRequest request_;
  Listing listing_;
  BackendOptions backend_;
  std::string file_;
  Arguments levels_;
  std::string op_ = "ge";
  std::string spacing_;
  std::optional<Spacing> given_spacing_;
  std::string unit_;
  Scale scale_;
  bool states_scale_ = false;
  VolumeChoice choice_;
  std::string border_ = "padded";
  std::string shape_;
  std::string type_;
  std::uint64_t offset_ = 0;
  int slab_mib_ = static_cast<int>(FileRequest{}.slab_bytes >> 20U);
  bool big_endian_ = false;
  bool histogram_ = false;
};

}  // namespace

std::unique_ptr<Command> minkowski_command() { return std::make_unique<MeasureVolume>(); }

}  // namespace reprise::cli
