#include <fmt/format.h>

#include "cli/common.hpp"
#include "cli/extraction.hpp"
#include "harness/results/json.hpp"
#include "reprise/errors.hpp"
#include "variants/pcasift/tool/training.hpp"

namespace reprise::cli {
namespace {

using namespace pcasift;

class Train : public Command {
 public:
  Description describe() override {
    return {"train",
            "Train a PCA-SIFT projection on photographs",
            "reprise train photos/ --out projection.txt",
            {{"images", &images_, images_help, true},
             {"--out", &out_, "The matrix, in Ke's format", true},
             {"--stretch", &stretch_, stretch_help},
             {"--as-stored", &as_stored_, as_stored_help},
             {"--json", &json_, "Give the count and the eigenvalues as JSON"}}};
  }

  int execute(const Arguments& /*command_line*/) override {
    const std::vector<Path> files = photographs_in({images_.begin(), images_.end()});
    for (const Path& file : files) outputs.protect(file);
    outputs.claim(out_, "a projection", is_projection);
    // A bad file is found before the long part.
    for (const Path& file : files) {
      for (const std::string& note : read_photograph(file, stretch_, as_stored_).notes) say("note: " + note);
    }
    Trainer trainer;
    std::size_t keypoints = 0;
    for (const Path& file : files) {
      const std::size_t found = trainer.add(read_photograph(file, stretch_, as_stored_));
      if (!json_) say(fmt::format("{}: {} keypoints", file.string(), found));
      keypoints += found;
    }
    const Training training = trainer.finish();
    write_projection(out_, training.projection);
    if (keypoints < 10000) say("note: so few keypoints give a poor projection; it is sound with 10,000");
    if (json_) {
      fmt::print(outputs.console(), "{}",
                 to_text({{"keypoints", keypoints},
                          {"variance_kept", training.variance_kept},
                          {"eigenvalues", training.eigenvalues}}));
    } else {
      fmt::print(outputs.console(),
                 "{} components keep {:.1f}% of the variance at {} keypoints. Written to {}\n",
                 descriptor_length, 100 * training.variance_kept, keypoints, out_);
    }
    return exit_ok;
  }

 private:
  static bool is_projection(const Path& file) {
    try {
      read_projection(file);
    } catch (const InputError&) {
      return false;
    }
    return true;
  }

  Arguments images_;
  std::string out_;
  bool stretch_ = false;
  bool as_stored_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> train_command() { return std::make_unique<Train>(); }

}  // namespace reprise::cli
