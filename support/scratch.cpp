// The owner of a scratch folder or lock file holds a lock on a file that has the owner's host name in it. The
// kernel drops the lock when the owner dies, however it dies.
#include "support/scratch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <cstdlib>
#include <mutex>
#include <regex>
#include <set>
#include <thread>

#include "reprise/errors.hpp"

namespace reprise {
namespace {

struct LiveScratch {
  std::mutex mutex;
  std::set<Path> paths;
  std::set<Path> swept_folders;
};

// It is never destroyed, because a global object may own a folder.
LiveScratch& live_scratch() {
  static auto* const live = new LiveScratch;
  return *live;
}

std::string host_name() {
  utsname names{};
  uname(&names);
  return static_cast<const char*>(names.nodename);
}

FileDescriptor open_lock(const Path& file, int flags) {
  return FileDescriptor(open(file.c_str(), flags | O_RDWR | O_CLOEXEC | O_NOFOLLOW, 0666));
}

bool try_lock(const FileDescriptor& file) { return flock(file.number(), LOCK_EX | LOCK_NB) == 0; }

// This comes after the locking, so a file that is signed and not locked is a dead process's.
void sign(const FileDescriptor& file) {
  const std::string host = host_name();
  // On a full disk the file stays unsigned, which only delays its removal.
  if (write(file.number(), host.data(), host.size()) > 0)
    std::ignore = ftruncate(file.number(), std::ssize(host));
}

bool is_still_named(const FileDescriptor& file, const Path& name) {
  struct stat held{};
  struct stat named{};
  return fstat(file.number(), &held) == 0 && lstat(name.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

// Some cluster file systems keep their locks within one host, so another host's entry must also be old.
void remove_if_dead(const Path& entry) {
  constexpr std::time_t week_s = 7L * 24 * 3600;
  struct stat about{};
  if (lstat(entry.c_str(), &about) != 0 || about.st_uid != geteuid() || S_ISLNK(about.st_mode)) return;
  const Path name = S_ISDIR(about.st_mode) ? entry / "lock" : entry;
  const FileDescriptor lock = open_lock(name, 0);
  if (lock.is_open() && !(try_lock(lock) && is_still_named(lock, name))) return;
  std::error_code ignored;
  if (read_start(name, 256) == host_name() || std::time(nullptr) - about.st_mtime > week_s)
    std::filesystem::remove_all(entry, ignored);
}

// A folder is swept once by each process, so that writing many files into it stays linear.
void sweep_once(const Path& folder) {
  if (!live_scratch().swept_folders.insert(folder).second) return;
  std::error_code error;
  for (std::filesystem::directory_iterator next(folder, error), end; !error && next != end;
       next.increment(error)) {
    const std::string name = next->path().filename();
    if (name.starts_with(".reprise-") &&
        std::regex_match(name, std::regex(R"(\.reprise-([[:alnum:]]{6}|.*\.lock))")))
      remove_if_dead(next->path());
  }
}

// On NFS a file that is open cannot be removed, and neither can its folder.
void release_folder(const Path& path, FileDescriptor& lock) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
  const std::scoped_lock guard(live_scratch().mutex);
  lock = FileDescriptor();
  std::filesystem::remove_all(path.parent_path(), ignored);
  live_scratch().paths.erase(path.parent_path());
}

}  // namespace

Path temporary_folder() {
  std::error_code error;
  Path folder = std::filesystem::temp_directory_path(error);
  if (error)
    throw InputError("the temporary folder cannot be used, so set TMPDIR to one that exists: " +
                     error.message());
  return folder;
}

ScratchFolder::ScratchFolder(const Path& parent) {
  std::string name = std::filesystem::absolute(parent) / ".reprise-XXXXXX";
  std::error_code error;
  {
    const std::scoped_lock guard(live_scratch().mutex);
    sweep_once(Path(name).parent_path());
    if (mkdtemp(name.data()) == nullptr) throw_file_error(parent, "be written");
    live_scratch().paths.insert(name);
    lock_ = open_lock(Path(name) / "lock", O_CREAT);
    // Another process's sweep may hold the lock for a moment.
    if (flock(lock_.number(), LOCK_EX) == 0) sign(lock_);
    path_ = Path(name) / "files";
    std::filesystem::create_directory(path_, error);
  }
  if (!error) return;
  release_folder(path_, lock_);
  throw_file_error(parent, "be written", error);
}

ScratchFolder::~ScratchFolder() { release_folder(path_, lock_); }

WriteLock::WriteLock(const Path& file) {
  const Path target = follow_links(file);
  path_ = target.parent_path() / fmt::format(".reprise-{}.lock", target.filename().string().substr(0, 200));
  const std::scoped_lock guard(live_scratch().mutex);
  // A sweep may hold the lock for a moment, and a holder removes the file as it ends.
  for (int tries = 0; tries < 20; ++tries) {
    lock_ = open_lock(path_, O_CREAT);
    if (!lock_.is_open()) throw_file_error(path_, "be written");
    if (try_lock(lock_) ? is_still_named(lock_, path_) : errno != EWOULDBLOCK) {
      fchmod(lock_.number(), 0666);  // Another user of the folder can then take over from a dead run.
      sign(lock_);
      live_scratch().paths.insert(path_);
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw InputError(file.string() + ": another run is writing it; wait for that one, or choose another --out");
}

WriteLock::~WriteLock() {
  const std::scoped_lock guard(live_scratch().mutex);
  unlink(path_.c_str());
  live_scratch().paths.erase(path_);
}

void remove_scratch_before_exit() {
  live_scratch().mutex.lock();
  // The work goes on meanwhile and may add a file, so the removal is retried.
  std::error_code error;
  for (const Path& path : live_scratch().paths) {
    for (int tries = 0; tries < 100 && std::filesystem::exists(path, error); ++tries)
      std::filesystem::remove_all(path, error);
  }
}

}  // namespace reprise
