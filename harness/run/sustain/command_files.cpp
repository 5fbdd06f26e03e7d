#include "harness/run/sustain/command_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/fixture.hpp"
#include "harness/machine/topology.hpp"
#include "harness/run/measure.hpp"
#include "support/scratch.hpp"

namespace reprise {
namespace {

class SolutionSaver final : public SolveObserver {
 public:
  SolutionSaver(const CommandFiles& files, std::size_t part) : files_(files), part_(part) {}

  void solving(const std::vector<std::span<std::byte>>& /*output_bytes*/) override {}
  void failed(std::exception_ptr /*failure*/) override { ++solve_; }
  void solved(const Solution& solution) override {
    try {
      solution.save(files_.solution(part_, solve_));
      write_text_file(files_.input_digest(part_, solve_), solution.input_digest());
    } catch (const InputError& error) {
      failure_ = error.what();
    }
    ++solve_;
  }

  void require_saved() const {
    if (!failure_.empty()) throw FileFailure(failure_);
  }

 private:
  const CommandFiles& files_;
  std::size_t part_;
  int solve_ = 0;
  std::string failure_;
};

void save_solutions(BatchCommand& command, const ProcessTask& task) {
  const CommandFiles files(task.folder);
  make_folder(files.verdict().parent_path());
  const CommandFiles::Parts parts = command.parts();
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const ScratchFolder outputs(task.folder);
    SolutionSaver saver(files, part);
    command.run({.inputs = parts[part],
                 .out_folder = outputs.path(),
                 .variant = registry().variant(task.key.workload, task.key.variant),
                 .parameters = task.key.parameters,
                 .observer = saver});
    saver.require_saved();
  }
}

double bytes_of(const CommandFiles::Parts& parts) {
  double bytes = 0;
  for (const std::vector<Path>& part : parts) {
    for (const Path& input : part) bytes += static_cast<double>(file_size(split_file_part(input).file));
  }
  return bytes;
}

void require_room(const Path& folder, double bytes) {
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(folder, unknown);
  const auto available = static_cast<double>(space.available);
  if (space.capacity == 0 || available >= bytes) return;
  throw FileFailure(
      fmt::format("--sustain needs {:.0f} MB for copies of its inputs, and {} has {:.0f} MB left; "
                  "set TMPDIR to a folder with more room",
                  bytes / 1e6, temporary_folder().string(), available / 1e6));
}

}  // namespace

int CommandFiles::copies_of(const Parts& parts, std::size_t cache_bytes) {
  constexpr double most_files = 4096;
  double count = 0;
  for (const std::vector<Path>& part : parts) count += static_cast<double>(part.size());
  if (count == 0) return 1;
  const double enough = std::ceil(2 * static_cast<double>(cache_bytes) / (bytes_of(parts) + 1));
  return static_cast<int>(std::max(std::min(enough, most_files / count), 2.0));
}

// A file system may let copies share their blocks, but each still has its own pages in memory.
void CommandFiles::copy_inputs(const Parts& parts) const {
  const int copies = copies_of(parts, host_topology().cache_bytes);
  make_folder(folder_);
  require_room(folder_, copies * bytes_of(parts));
  for (int copy = 0; copy < copies; ++copy) {
    for (const std::vector<Path>& part : parts) {
      for (const Path& input : part) {
        const Path source = split_file_part(input).file;
        const Path target = in_copy(copy, {source}).front();
        make_folder(target.parent_path());
        std::error_code error;
        if (!std::filesystem::copy_file(source, target, error))
          throw FileFailure(fmt::format("{}: cannot be written: {}", target.string(), error.message()));
      }
    }
  }
}

std::vector<Path> CommandFiles::in_copy(int copy, const std::vector<Path>& inputs) const {
  std::vector<Path> names;
  names.reserve(inputs.size());
  for (const Path& input : inputs) names.push_back(folder_ / std::to_string(copy) / input.filename());
  return names;
}

Path CommandFiles::solution(std::size_t part, int solve) const {
  return folder_ / fmt::format("solution-{}-{}", part, solve);
}

Path CommandFiles::input_digest(std::size_t part, int solve) const {
  return solution(part, solve) += ".digest";
}

void make_command_files(const ProcessTask& task) {
  std::unique_ptr<BatchCommand> command;
  try {
    command = registry().workload(task.key.workload).command.open(input_request(task.key, task.folder));
    save_solutions(*command, task);
  } catch (const FileFailure&) {
    throw;
  } catch (const InputError& refusal) {
    throw Unavailable(refusal.what());
  }
  CommandFiles(task.folder).copy_inputs(command->parts());
}

}  // namespace reprise
