#pragma once

#include <filesystem>
#include <string>

namespace vicinal::cli {

/// A file that appears whole or not at all. It is written under another name, which an error or an interrupt removes,
/// so an older file at its path survives those. A pipe or a device is written directly. One may be open at a time.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  bool on_standard_output() const { return on_standard_output_; }

  void write(const std::string& text);

  /// Puts the file in place.
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::string draft_;
  int descriptor_ = -1;
  bool on_standard_output_ = false;
};

}  // namespace vicinal::cli
