#include "harness/batch/journal.hpp"

#include <fmt/format.h>

#include <fstream>

#include "harness/digest.hpp"

namespace reprise {
namespace {

constexpr const char* journal_name = ".reprise.done";

// The folder is left out of each name, so that a batch can be resumed from another working folder.
std::string state_of(const std::vector<Path>& names) {
  std::string state;
  for (const Path& name : names) {
    const Path file = split_file_part(name).file;
    std::error_code missing;
    state += fmt::format("{}/{}/{}/", name.filename().string(), std::filesystem::file_size(file, missing),
                         std::filesystem::last_write_time(file, missing).time_since_epoch().count());
  }
  return state;
}

}  // namespace

Journal::Journal(Path folder, const std::string& writer, std::string settings)
    : folder_(std::move(folder)), file_(folder_ / (journal_name + writer)), settings_(std::move(settings)) {}

void Journal::load() {
  for (const Path& file : std::filesystem::directory_iterator(folder_)) {
    if (!file.filename().string().starts_with(journal_name)) continue;
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) done_.insert(line);
  }
}

std::string Journal::state_of_inputs(const JobFiles& files) { return state_of(files.inputs); }

std::string Journal::fingerprint(const JobFiles& files, const std::string& inputs) const {
  return Digest().add(settings_).add(inputs).add(state_of(files.outputs)).hex();
}

bool Journal::has_done(const JobFiles& files, const std::string& inputs) const {
  return !done_.empty() && done_.contains(fingerprint(files, inputs));
}

void Journal::record(const JobFiles& files, const std::string& inputs) const {
  std::ofstream(file_, std::ios::app) << fingerprint(files, inputs) + '\n';
}

}  // namespace reprise
