#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "output_file.hpp"
#include "processes.hpp"

namespace vicinal::cli {

struct ListedPair {
  std::int64_t i, j;
  std::array<int, 3> shift;
  double distance;
};

/// Appends the pairs of a rank's next atom. The atoms come by rising id. Returns false after the last.
using NextRow = std::function<bool(std::vector<ListedPair>&)>;

/// What the table calls the atom with an index. It rises with the index.
using AtomName = std::function<std::int64_t(std::int64_t)>;

/// Writes the pairs of all ranks as TSV, piece by piece. Only the leader has an `output`. Collective.
void write_pair_table(const Processes& processes, const NextRow& next_row, const AtomName& name,
                      const std::string& precision, OutputFile* output);

}  // namespace vicinal::cli
