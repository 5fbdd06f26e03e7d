#include "harness/batch/journal.hpp"

#include <fmt/format.h>

#include <fstream>

#include "harness/digest.hpp"

namespace reprise {
namespace {

constexpr const char* journal_name = ".reprise.done";

// An input is known by its whole path, as an archive may give files of one name the same size and time.
std::string state_of(const std::vector<Path>& names, bool with_folders) {
  std::string state;
  for (const Path& name : names) {
    const auto [file, part] = split_file_part(name);
    std::error_code missing;
    state +=
        fmt::format("{}[{}] {} {}\n",
                    (with_folders ? std::filesystem::canonical(file, missing) : file.filename()).string(),
                    part, std::filesystem::file_size(file, missing),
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

std::string Journal::state_of_inputs(const JobFiles& files) {
  return state_of(files.inputs, /*with_folders=*/true);
}

std::string Journal::fingerprint(const JobFiles& files, const std::string& inputs) const {
  return Digest().add(settings_).add(inputs).add(state_of(files.outputs, /*with_folders=*/false)).hex();
}

bool Journal::has_done(const JobFiles& files, const std::string& inputs) const {
  return !done_.empty() && done_.contains(fingerprint(files, inputs));
}

void Journal::record(const JobFiles& files, const std::string& inputs) const {
  std::ofstream(file_, std::ios::app) << fingerprint(files, inputs) + '\n';
}

}  // namespace reprise
