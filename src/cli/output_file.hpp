#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace vicinal::cli {

/// Whether both paths lead to one file, which need not exist yet.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Whether what is written to `output` ends up in `input`. A terminal or a socket may serve as both, and keeps nothing.
bool is_stored_in(const std::filesystem::path& output, const std::filesystem::path& input);

/// Throws InvalidArgument if the option's path is empty or leads to the input.
void check_output_path(const char* option, const std::optional<std::string>& path, const std::string& input);

/// A file that appears whole or not at all. It is written under another name, which an error or an interrupt removes,
/// so an older file at its path survives those. A pipe or a device is written directly, and so is a file that the
/// process was handed as an open descriptor, since its owner would not see a replacement. Two may be open at a time.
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
