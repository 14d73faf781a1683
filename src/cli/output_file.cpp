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

std::atomic<const char*> draft_to_remove = nullptr;

void remove_draft_and_die(int number) {
  if (const char* const draft = draft_to_remove) unlink(draft);
  std::signal(number, SIG_DFL);
  raise(number);
}

void remove_on_signals(const char* draft) {
  draft_to_remove = draft;
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    if (std::signal(number, remove_draft_and_die) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // So that a file size limit is an error of write().
}

bool is_standard_output(const struct stat& file) {
  struct stat out = {};
  return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file.st_dev && out.st_ino == file.st_ino;
}

mode_t mode_of_new_files() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  if (path_.empty()) detail::refuse("--output is empty, but must name a file");
  struct stat existing = {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  on_standard_output_ = exists && is_standard_output(existing);
  if (on_standard_output_) {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY);
  } else if (!exists || access(path_.c_str(), W_OK) == 0) {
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
  if (const char* const draft = draft_to_remove.exchange(nullptr)) unlink(draft);
}

void OutputFile::write(const std::string& text) {
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t written = ::write(descriptor_, text.data() + done, text.size() - done);
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) done += static_cast<std::size_t>(written);
  }
}

void OutputFile::commit() {
  const int closed = close(descriptor_);
  descriptor_ = -1;
  if (closed != 0 || (!draft_.empty() && rename(draft_.c_str(), target_.c_str()) != 0)) fail();
  draft_to_remove = nullptr;
}

void OutputFile::fail() const {
  const std::string cause = std::strerror(errno);
  throw Error("cannot write " + path_.string() + ": " + cause);
}

}  // namespace vicinal::cli
