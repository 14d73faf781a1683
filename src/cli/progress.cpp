#include "progress.hpp"

#include <unistd.h>

#include <chrono>
#include <iostream>

#include <vicinal/core/error.hpp>

namespace vicinal::cli {

Progress::Progress() {
  if (isatty(STDERR_FILENO) != 0) thread_ = std::thread([this] { tick(); });
}

Progress::~Progress() {
  {
    const std::lock_guard lock(mutex_);
    finished_ = true;
    erase();
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Progress::set(std::string activity) {
  const std::lock_guard lock(mutex_);
  activity_ = std::move(activity);
}

void Progress::print(const std::string& text) {
  const std::lock_guard lock(mutex_);
  erase();
  if (!(std::cout << text << std::flush)) throw Error("cannot write to standard output");
}

void Progress::tick() {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  while (!wake_.wait_for(lock, 200ms, [&] { return finished_; })) {
    const auto seconds = (std::chrono::steady_clock::now() - start) / 1s;
    if (seconds == 0) continue;
    std::cerr << '\r' << activity_ << ", " << seconds << " s\033[K" << std::flush;
    shown_ = true;
  }
}

void Progress::erase() {
  if (shown_) std::cerr << "\r\033[K" << std::flush;
  shown_ = false;
}

}  // namespace vicinal::cli
