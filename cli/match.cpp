#include <fmt/format.h>

#include "cli/common.hpp"
#include "cli/extraction.hpp"
#include "cli/listing.hpp"
#include "harness/results/json.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"
#include "variants/pcasift/tool/drawing.hpp"
#include "variants/pcasift/tool/homography.hpp"
#include "variants/pcasift/tool/key_file.hpp"

namespace reprise::cli {
namespace {

using namespace pcasift;

struct Picture {
  std::string file;
  Photograph photograph;  // Without pixels, for a key file.
  Features features;

  [[nodiscard]] bool is_image() const { return !photograph.pixels.empty(); }
};

double rounded(double value) { return std::round(value * 1e3) / 1e3; }

class MatchImages : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"first", &sides_[0].file, "An image, or a file that `features` wrote", true},
        {"second", &sides_[1].file, "The one in which to find its keypoints", true},
        {"--ratio", Bounded<double>{&ratio_, 0, 1},
         "Of the nearest descriptor's distance to the next nearest, under which it matches (0.8)"},
        {"--homography", &homography_file_,
         "Nine numbers that map the first image to the second, to score the matches"},
        {"--tolerance", Bounded<double>{&tolerance_, 0, 1000},
         "Pixels by which a correct match may miss (3)"},
        {"--draw", &picture_, "Draw the matches in this PNG"}};
    listing_.add_to(options, "Give JSON, with the counts and every match");
    extraction_.add_to(options);
    return {"match", "Match two photographs by their PCA-SIFT descriptors",
            "reprise match left.jpg right.jpg --draw matches.png --out matches.csv", options};
  }

  int execute(const Arguments& /*command_line*/) override {
    for (const Picture& side : sides_) outputs.protect(side.file);
    outputs.protect(homography_file_);
    extraction_.protect_inputs(outputs);
    listing_.prepare(
        outputs,
        R"re(x1,y1,x2,y2,index1,index2,distance,ratio(,correct)?\n|\{\s*"matches": \d+,\s*"(correct|keypoints)")re");
    if (!homography_file_.empty()) homography_.emplace(homography_file_);
    Extractor extractor = extraction_.start();
    for (Picture& side : sides_) read(side, extractor);
    if (!picture_.empty()) require_drawable();
    for (Picture& side : sides_) {
      if (side.is_image()) side.features = extractor.extract({&side.photograph, 1}, 2).features;
    }
    const std::vector<Match> matches = extractor.match(sides_[0].features, sides_[1].features, ratio_);
    for (const std::string& note : extractor.notes) say("note: " + note);

    Json rows = Json::array();
    std::vector<Link> links;
    for (const Match& match : matches) {
      links.push_back({sides_[0].features[match.first].keypoint, sides_[1].features[match.second].keypoint});
      Link& link = links.back();
      link.wrong = homography_ && !(homography_->miss(link.first, link.second) <= tolerance_);
      rows.push_back(row_of(match, link));
    }
    if (!picture_.empty()) draw_matches(picture_, sides_[0].photograph, sides_[1].photograph, links);
    deliver(summarise(links), rows, extractor.variant());
    return exit_ok;
  }

 private:
  static void read(Picture& side, const Extractor& extractor) {
    require_readable(side.file);
    if (lower_case(Path(side.file).extension()) == ".npy") {
      side.features = read_feature_array(side.file);
      return;
    }
    if (lower_case(Path(side.file).extension()) == ".key" || is_key_file(side.file)) {
      side.features = read_key_file(side.file);
      return;
    }
    side.photograph = extractor.read(side.file);
    for (const std::string& note : side.photograph.notes) say("note: " + note);
  }

  void require_drawable() {
    if (lower_case(Path(picture_).extension()) != ".png")
      throw InputError("--draw " + picture_ + ": end its name in .png");
    for (const Picture& side : sides_) {
      if (!side.is_image())
        throw InputError("--draw needs both images, and " + side.file + " holds only features");
    }
    outputs.claim(picture_, "a picture that this command drew", is_drawing);
  }

  [[nodiscard]] Json row_of(const Match& match, const Link& link) const {
    Json row{
        {"x1", rounded(link.first.x)},         {"y1", rounded(link.first.y)},  {"x2", rounded(link.second.x)},
        {"y2", rounded(link.second.y)},        {"index1", match.first},        {"index2", match.second},
        {"distance", rounded(match.distance)}, {"ratio", rounded(match.ratio)}};
    if (homography_) row["correct"] = link.wrong ? 0 : 1;
    return row;
  }

  [[nodiscard]] Json summarise(const std::vector<Link>& links) const {
    Json summary{{"matches", links.size()}};
    if (homography_) {
      const auto correct = std::ranges::count(links, false, &Link::wrong);
      summary["correct"] = correct;
      summary["precision"] = links.empty() ? Json() : Json(static_cast<double>(correct) / std::ssize(links));
      const Photograph& second = sides_[1].photograph;
      const auto share = homography_->repeatability(sides_[0].features, sides_[1].features, second.width,
                                                    second.height, tolerance_);
      summary["repeatability"] = share ? Json(*share) : Json();
    }
    summary["keypoints"] = {sides_[0].features.size(), sides_[1].features.size()};
    return summary;
  }

  [[nodiscard]] std::string in_words(const Json& summary) const {
    std::string text = fmt::format("{} matches between {} and {} keypoints.", summary["matches"].dump(),
                                   sides_[0].features.size(), sides_[1].features.size());
    if (homography_)
      text += fmt::format(" Correct within {:g} pixels: {}.", tolerance_, summary["correct"].dump());
    if (summary.value("precision", Json()).is_number())
      text += fmt::format(" Precision: {:.3f}.", summary["precision"].get<double>());
    if (summary.value("repeatability", Json()).is_number())
      text += fmt::format(" Repeatability: {:.3f}.", summary["repeatability"].get<double>());
    return text;
  }

  void deliver(Json summary, const Json& rows, const std::string& variant) const {
    const std::string words = in_words(summary);
    if (listing_.is_table()) {
      fmt::print("{}\n", words);
      return;
    }
    summary.update({{"files", Json::array({sides_[0].file, sides_[1].file})},
                    {"ratio", ratio_},
                    {"variant", variant},
                    {"pairs", rows}});
    listing_.deliver(listing_.is_json() ? to_text(summary) : listing_.tabulate(row_of({}, {}), rows));
    if (listing_.wants_commentary()) say(words);
  }

  std::array<Picture, 2> sides_;
  double ratio_ = 0.8;
  double tolerance_ = 3;
  std::string homography_file_;
  std::optional<Homography> homography_;
  std::string picture_;
  Listing listing_;
  ExtractionOptions extraction_;
};

}  // namespace

std::unique_ptr<Command> match_command() { return std::make_unique<MatchImages>(); }

}  // namespace reprise::cli
