#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace vicinal::test {

/// The folder of public structure files, which is not part of the project. VICINAL_TEST_DATA overrides it.
inline std::filesystem::path shared_data() {
  const char* const folder = std::getenv("VICINAL_TEST_DATA");
  return folder != nullptr ? folder : VICINAL_SHARED_DATA;
}

struct ExpectedRow {
  std::string file;
  int frame;
  std::int64_t atoms;
  double cutoff;
  std::int64_t pairs;
  double sum_distance;
};

/// The rows of expected.tsv, or none where the folder is absent.
inline std::vector<ExpectedRow> expected_rows() {
  std::ifstream table(shared_data() / "expected.tsv");
  std::string rest;
  std::getline(table, rest);
  std::vector<ExpectedRow> rows;
  for (ExpectedRow row{}; table >> row.file >> row.frame >> row.atoms >> row.cutoff >> row.pairs >> row.sum_distance;) {
    rows.push_back(row);
    std::getline(table, rest);
  }
  return rows;
}

}  // namespace vicinal::test
