#include "pair_table.hpp"

#include <algorithm>
#include <exception>
#include <queue>
#include <tuple>

#include "number_text.hpp"

namespace vicinal::cli {
namespace {

void append_line(std::string& text, const ListedPair& pair, const AtomName& name, bool as_float) {
  append_number(text, name(pair.i)) += '\t';
  append_number(text, name(pair.j)) += '\t';
  for (const int step : pair.shift) append_number(text, step) += '\t';
  (as_float ? append_number(text, static_cast<float>(pair.distance)) : append_number(text, pair.distance)) += '\n';
}

/// Calls use(pair) in the order of i. fetch(rank, pairs) gets a rank's next piece, which is empty at the end.
template <class Fetch, class Use>
void merge_pieces(int ranks, const Fetch& fetch, const Use& use) {
  std::vector<std::vector<ListedPair>> pieces(ranks);
  using Head = std::tuple<std::int64_t, int, std::size_t>;  // The id, the rank, and the place in its piece.
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto go_to = [&](int rank, std::size_t place) {
    if (place == pieces[rank].size()) {
      fetch(rank, pieces[rank]);
      place = 0;
    }
    if (!pieces[rank].empty()) heads.emplace(pieces[rank][place].i, rank, place);
  };
  for (int rank = 0; rank < ranks; ++rank) go_to(rank, 0);
  while (!heads.empty()) {
    auto [i, rank, place] = heads.top();
    heads.pop();
    for (; place < pieces[rank].size() && pieces[rank][place].i == i; ++place) use(pieces[rank][place]);
    go_to(rank, place);
  }
}

}  // namespace

void write_pair_table(const Processes& processes, const NextRow& next_row, const AtomName& name,
                      const std::string& precision, OutputFile* output) {
  const auto piece_size = static_cast<std::size_t>(std::clamp((1 << 20) / processes.size(), 1 << 8, 1 << 13));
  // The first error is kept for later, since a rank that left the exchange would keep the others waiting.
  std::exception_ptr error;
  const auto unless_failed = [&](const auto& work) {
    try {
      if (!error) work();
    } catch (...) {
      error = std::current_exception();
    }
  };
  const auto fetch = [&](int rank, std::vector<ListedPair>& piece) {
    if (rank != processes.rank()) return processes.receive(piece, rank);
    piece.clear();
    unless_failed([&] {
      while (piece.size() < piece_size && next_row(piece)) continue;
    });
    if (error) piece.clear();
  };

  if (processes.leads()) {
    const bool as_float = precision == "f32";
    std::string text = "i\tj\tsx\tsy\tsz\tdistance\n";
    merge_pieces(processes.size(), fetch, [&](const ListedPair& pair) {
      unless_failed([&] {
        append_line(text, pair, name, as_float);
        if (text.size() < 1 << 16) return;
        output->write(text);
        text.clear();
      });
    });
    unless_failed([&] { output->write(text); });
  } else {
    std::vector<ListedPair> piece;
    do {
      fetch(processes.rank(), piece);
      processes.send(std::span<const ListedPair>(piece), 0);
    } while (!piece.empty());
  }
  processes.together([&] {
    if (error) std::rethrow_exception(error);
  });
}

}  // namespace vicinal::cli
