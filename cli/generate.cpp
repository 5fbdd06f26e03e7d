#include <fmt/format.h>

#include "cli/common.hpp"
#include "harness/digest.hpp"
#include "reprise/errors.hpp"

namespace reprise::cli {
namespace {

class Generate : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"workload", &workload_, "Whose input to make", true},
        {"--out", &folder_, "The folder; several problems get a numbered folder each", true},
        {"--overwrite", &overwrite_, "Replace other files of the same names"}};
    problem_.add_to(options);
    return {"generate", "Write a workload's generated input to files",
            "reprise generate subtraction --size large --out stars", options};
  }

  int execute(const Arguments& /*command_line*/) override {
    const WorkloadEntry& workload = registry().workload(workload_);
    Selection selection{.workloads = {workload.name}, .variants = {baseline_variant}};
    problem_.apply(selection);
    const std::vector<CaseKey> problems = plan_cases(selection);
    for (std::size_t k = 0; k < problems.size(); ++k) {
      const Path folder = problems.size() == 1 ? Path(folder_) : Path(folder_) / std::to_string(k + 1);
      make_folder(folder);
      const ScratchFolder staging(folder);
      deliver(workload.generate(
                  {.parameters = problems[k].parameters, .seed = problems[k].seed, .folder = staging.path()}),
              folder);
    }
    return exit_ok;
  }

 private:
  // Moves the files into the folder. Their names are plain ones, such as science.fits, that a user's own data
  // may have too, so a different file of the same name is not replaced without --overwrite.
  void deliver(const std::vector<Path>& files, const Path& folder) const {
    for (const Path& file : files) {
      const Path destination = folder / file.filename();
      require_writable(destination);
      if (!overwrite_ && std::filesystem::exists(destination) &&
          Digest().add_file(destination).hex() != Digest().add_file(file).hex())
        throw InputError(destination.string() +
                         ": exists and differs; choose another --out, or give --overwrite");
    }
    for (const Path& file : files) {
      std::filesystem::rename(file, folder / file.filename());
      fmt::print("{}\n", (folder / file.filename()).string());
    }
  }

  bool overwrite_ = false;
  std::string workload_;
  std::string folder_;
  ProblemOptions problem_;
};

}  // namespace

std::unique_ptr<Command> generate_command() { return std::make_unique<Generate>(); }

}  // namespace reprise::cli
