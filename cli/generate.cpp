#include <fmt/format.h>
#include <sys/xattr.h>

#include <algorithm>

#include "cli/common.hpp"
#include "harness/checks.hpp"
#include "harness/digest.hpp"
#include "harness/fixture.hpp"
#include "reports/common/machines.hpp"
#include "support/staged_file.hpp"

namespace reprise::cli {
namespace {

constexpr const char* mark_attribute = "user.reprise.problem";

// Some file systems keep no extended attributes, and any file there may be ours.
bool may_have_mark(const Path& file, const std::string& mark) {
  std::string found(mark.size(), ' ');
  return getxattr(file.c_str(), mark_attribute, found.data(), found.size()) < 0 ? errno == ENOTSUP
                                                                                : found == mark;
}

class Generate : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"workload", &workload_, "Whose input to make", true},
        {"--out", &folder_, "The folder; several problems get a numbered folder each", true},
        {"--answer", &with_answer_,
         "Also write the serial variant's answer, in the files that a program gives"}};
    problem_.add_to(options);
    return {"generate", "Write a workload's generated input to files",
            "reprise generate subtraction --size large --out stars", options};
  }

  int execute(const Arguments& /*command_line*/) override {
    const WorkloadEntry& workload = registry().workload(workload_);
    Selection selection{.workloads = {workload.name}, .variants = {baseline_variant}};
    problem_.apply(selection);
    if (with_answer_ && workload.programs.outputs.empty())
      throw InputError("--answer: " + workload.name + " has no files for its output");
    const std::vector<CaseKey> problems = plan_cases(selection);
    for (const CaseKey& problem : problems) {
      const Path folder =
          problems.size() == 1 ? Path(folder_) : Path(folder_) / std::to_string(jobs_.size() + 1);
      jobs_.push_back({.problem = problem,
                       .folder = folder,
                       .mark = Digest().add(describe_case(problem)).add(std::to_string(problem.seed)).hex()});
    }
    for (const Job& job : jobs_) generate(workload, job);
    return exit_ok;
  }

 private:
  struct Job {
    CaseKey problem;
    Path folder;
    std::string mark;
  };

  static constexpr const char* kind = "what this problem generates";

  // The files have plain names, such as science.fits, that a user's own data may have too. So one that is
  // there is ours only if it is equal to the new one. Each is marked with its problem, so that any other is
  // refused before the work, in the folders of all problems at once.
  void require_free(const std::string& name) {
    if (outputs.overwrite || !free_names_.insert(name).second) return;
    for (const Job& job : jobs_) {
      if (std::error_code unreachable; std::filesystem::exists(job.folder / name, unreachable))
        Outputs().claim(job.folder / name, kind,
                        [&](const Path& file) { return may_have_mark(file, job.mark); });
    }
  }

  static std::vector<FileSpec> lacking_inputs(const ProgramInterface& programs) {
    std::vector<FileSpec> inputs = programs.inputs;
    std::erase_if(inputs, [](const FileSpec& input) { return input.is_generated; });
    return inputs;
  }

  // With an answer come all the files that a program gets, unless the workload has written one of that name.
  void add_program_files(const WorkloadEntry& workload, const InputRequest& request,
                         std::vector<Path>& files) const {
    namespace fs = std::filesystem;
    const auto fixture = workload.load(request);
    const auto exchange = fixture->files();
    const ScratchFolder own(request.folder);
    for (const FileSpec& input : with_answer_ ? workload.programs.inputs : lacking_inputs(workload.programs))
      static_cast<void>(exchange->write_input(input.name, own.path()));
    if (with_answer_) {
      const std::string failure = first_failure(fixture->solve_reference(
          registry().variant(workload.name, baseline_variant), request.parameters, std::nullopt));
      if (!failure.empty())
        throw std::runtime_error(fmt::format("{} is wrong: {}", baseline_variant, failure));
      for (const std::string& output : exchange->wanted_outputs())
        static_cast<void>(exchange->write_reference(output, own.path()));
    }
    for (const Path& file : std::set<Path>(fs::recursive_directory_iterator(own.path()), {})) {
      const Path place = request.folder / file.lexically_relative(own.path());
      if (fs::is_directory(file) || std::ranges::count(files, place) > 0) continue;
      make_folder(place.parent_path());
      fs::rename(file, files.emplace_back(place));
    }
  }

  void generate(const WorkloadEntry& workload, const Job& job) {
    const auto& [problem, folder, mark] = job;
    make_folder(folder);
    const ScratchFolder staging(folder);
    const InputRequest request{.parameters = problem.parameters,
                               .seed = problem.seed,
                               .folder = staging.path(),
                               .require_free = [this](const std::string& name) { require_free(name); }};
    const std::vector<FileSpec> lacking = lacking_inputs(workload.programs);
    for (const FileSpec& input : lacking) require_free(input.name + input.ending);
    for (const FileSpec& output : with_answer_ ? workload.programs.outputs : std::vector<FileSpec>())
      require_free(output.name + output.ending);
    std::vector<Path> files = workload.generate(request);
    if (with_answer_ || !lacking.empty()) add_program_files(workload, request, files);
    const auto destination = [&](const Path& file) {
      return job.folder / file.lexically_relative(staging.path());
    };
    for (const Path& file : files) {
      make_folder(destination(file).parent_path());
      outputs.claim(destination(file), kind, [&](const Path& earlier) {
        return Digest().add_file(earlier).hex() == Digest().add_file(file).hex();
      });
    }
    for (const Path& file : files) {
      const StagedFile output(destination(file));
      output.take(file);
      setxattr(output.path().c_str(), mark_attribute, mark.data(), mark.size(), 0);
      output.commit();
      fmt::print("{}\n", output.destination().string());
    }
  }

  std::vector<Job> jobs_;
  std::set<std::string> free_names_;
  std::string workload_;
  std::string folder_;
  bool with_answer_ = false;
  ProblemOptions problem_;
};

}  // namespace

std::unique_ptr<Command> generate_command() { return std::make_unique<Generate>(); }

}  // namespace reprise::cli
