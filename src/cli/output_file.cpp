#include "output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include <vicinal/core/error.hpp>

namespace vicinal::cli {
namespace {

std::atomic<const char*> drafts_to_remove[2] = {};

/// Returns false if no entry was `from`.
bool replace_draft(const char* from, const char* to) {
  for (std::atomic<const char*>& entry : drafts_to_remove) {
    if (const char* expected = from; entry.compare_exchange_strong(expected, to)) return true;
  }
  return false;
}

void remove_drafts_and_die(int number) {
  for (const std::atomic<const char*>& entry : drafts_to_remove) {
    if (const char* const draft = entry) unlink(draft);
  }
  std::signal(number, SIG_DFL);
  raise(number);
}

void remove_on_signals(const char* draft) {
  replace_draft(nullptr, draft);
  for (const int number : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM}) {
    if (std::signal(number, remove_drafts_and_die) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // So that a file size limit is an error of write().
}

bool same_inode(const struct stat& a, const struct stat& b) { return a.st_dev == b.st_dev && a.st_ino == b.st_ino; }

bool is_open_as(int descriptor, const struct stat& file) {
  struct stat status = {};
  return fstat(descriptor, &status) == 0 && same_inode(status, file);
}

bool is_writable(int descriptor) { return (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY; }

/// A descriptor of this process that is open on the file, for writing if any is.
std::optional<int> descriptor_of(const struct stat& file) {
  std::optional<int> found;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator("/dev/fd", absent)) {
    const int descriptor = std::stoi(entry.path().filename());
    if (is_open_as(descriptor, file) && !(found && is_writable(*found))) found = descriptor;
  }
  return found;
}

mode_t mode_of_new_files() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

bool same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  // Not std::filesystem::equivalent, which will not compare pipes or terminals.
  struct stat first = {}, second = {};
  if (stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0) return same_inode(first, second);
  std::error_code absent;
  return a.filename() == b.filename() &&
         std::filesystem::equivalent(("." / a).parent_path(), ("." / b).parent_path(), absent);
}

bool is_stored_in(const std::filesystem::path& output, const std::filesystem::path& input) {
  std::error_code absent;
  return (std::filesystem::is_regular_file(input, absent) || std::filesystem::is_fifo(input, absent)) &&
         same_file(output, input);
}

void check_output_path(const char* option, const std::optional<std::string>& path, const std::string& input) {
  if (!path) return;
  if (path->empty()) detail::refuse(option, " is empty, but must name a file");
  if (is_stored_in(*path, input)) {
    detail::refuse(option, " is the input file ", input, ", which would be lost; choose another name");
  }
}

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  struct stat existing = {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  on_standard_output_ = exists && is_open_as(STDOUT_FILENO, existing);
  const std::optional<int> handed = on_standard_output_ ? STDOUT_FILENO
                                    : exists            ? descriptor_of(existing)
                                                        : std::nullopt;
  if (handed && is_writable(*handed)) {
    descriptor_ = dup(*handed);
  } else if (handed && S_ISREG(existing.st_mode)) {
    detail::refuse("cannot write ", path_.string(), ": descriptor ", *handed,
                   " has it open for reading, and it would be lost; choose another name");
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY);
  } else if (exists ? access(path_.c_str(), W_OK) == 0 : errno == ENOENT) {
    target_ = exists ? std::filesystem::canonical(path_) : path_;  // Writes through a link, not over it.
    draft_ = (target_.parent_path() / ".vicinal-XXXXXX").string();
    descriptor_ = mkstemp(draft_.data());
    if (descriptor_ >= 0) {
      remove_on_signals(draft_.c_str());
      fchmod(descriptor_, exists ? existing.st_mode & 0777 : mode_of_new_files());
    }
  }
  if (descriptor_ < 0) fail();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (replace_draft(draft_.c_str(), nullptr)) unlink(draft_.c_str());
}

void OutputFile::write(const std::string& text) {
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t written = ::write(descriptor_, text.data() + done, text.size() - done);
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) done += static_cast<std::size_t>(written);
  }
}

void OutputFile::commit() {
  // A file that was handed over for reading and writing may have been longer.
  if (struct stat file = {}; draft_.empty() && fstat(descriptor_, &file) == 0 && S_ISREG(file.st_mode) &&
                             (fcntl(descriptor_, F_GETFL) & (O_ACCMODE | O_APPEND)) == O_RDWR && !on_standard_output_) {
    if (ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_CUR)) != 0) fail();
  }
  const int closed = close(descriptor_);
  descriptor_ = -1;
  if (closed != 0 || (!draft_.empty() && rename(draft_.c_str(), target_.c_str()) != 0)) fail();
  replace_draft(draft_.c_str(), nullptr);
}

void OutputFile::fail() const {
  const std::string cause = std::strerror(errno);
  throw Error("cannot write " + path_.string() + ": " + cause);
}

}  // namespace vicinal::cli
