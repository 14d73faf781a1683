#include "pair_table.hpp"

#include <algorithm>
#include <exception>
#include <queue>
#include <tuple>

#include "number_text.hpp"

namespace vicinal::cli {
namespace {

/// Keeps the first error for later, since a rank that left the exchange would keep the others waiting.
class DeferredError {
 public:
  template <class Work>
  void unless_failed(const Work& work) {
    try {
      if (!error_) work();
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  bool failed() const { return error_ != nullptr; }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::exception_ptr error_;
};

/// Whole rows, until there are `least` pairs.
void append_rows(const NextRow& next_row, std::size_t least, std::vector<ListedPair>& pairs) {
  while (pairs.size() < least && next_row(pairs)) {
  }
}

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
                      const std::string& precision, const std::function<void(const std::string&)>& write) {
  const auto piece_size = static_cast<std::size_t>(std::clamp((1 << 20) / processes.size(), 1 << 8, 1 << 13));
  DeferredError error;
  const auto fetch = [&](int rank, std::vector<ListedPair>& piece) {
    if (rank != processes.rank()) return processes.receive(piece, rank);
    piece.clear();
    error.unless_failed([&] { append_rows(next_row, piece_size, piece); });
    if (error.failed()) piece.clear();
  };

  if (processes.leads()) {
    const bool as_float = precision == "f32";
    std::string text = "i\tj\tsx\tsy\tsz\tdistance\n";
    merge_pieces(processes.size(), fetch, [&](const ListedPair& pair) {
      error.unless_failed([&] {
        append_line(text, pair, name, as_float);
        if (text.size() < 1 << 16) return;
        write(text);
        text.clear();
      });
    });
    error.unless_failed([&] { write(text); });
  } else {
    std::vector<ListedPair> piece;
    do {
      fetch(processes.rank(), piece);
      processes.send(std::span<const ListedPair>(piece), 0);
    } while (!piece.empty());
  }
  processes.together([&] { error.rethrow(); });
}

}  // namespace vicinal::cli
