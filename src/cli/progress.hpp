#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace vicinal::cli {

/// A status line on standard error. It shows only on a terminal and once the work has taken a second, and it keeps
/// ticking during a long step.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void set(std::string activity);

  /// Prints on standard output, without running into the status line.
  void print(const std::string& text);

 private:
  void tick();
  void erase();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::string activity_;
  bool shown_ = false;
  bool finished_ = false;
  std::thread thread_;
};

}  // namespace vicinal::cli
