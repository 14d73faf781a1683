#include "neighbors/runner.hpp"

#include "neighbors/visit_pairs.hpp"
#include "support/routes.hpp"

namespace vicinal::test {
namespace {

template <class Exec>
class Runner {
 public:
  Runner(const Problem& problem, const Form& form)
      : form_(form),
        d_(problem.dimensions),
        rows_(form.rows.value_or(std::ssize(problem.row_cloud().positions))),
        max_neighbors_(problem.max_neighbors.value_or(INT64_MAX)),
        source_(problem, form) {
    outcome_.rows.resize(rows_);
  }

  Outcome run() {
    if (form_.output == Output::allocating) return run_allocating();
    counts_ = integers({rows_});
    IntegerBuffer<Exec> total(true, false, {});
    if (!form_.capacity) {
      search(NeighborCounts{out(counts_), out(total)}, total);
      outcome_.total = total();
    }
    if (form_.output == Output::padded) run_padded();
    if (form_.output == Output::csr || form_.output == Output::edges) run_packed();
    outcome_.counts = counts_.values;
    outcome_.faults = source_.faults();
    return outcome_;
  }

 private:
  IntegerBuffer<Exec> integers(const std::vector<std::int64_t>& shape) const {
    return {form_.wide_integers, form_.column_major, shape};
  }
  static IntegersOut out(IntegerBuffer<Exec>& buffer) { return buffer.template upload<IntegersOut>(); }
  static RealsOut out(RealBuffer<Exec>& buffer) { return buffer.template upload<RealsOut>(); }
  IntegersOut counts_of_list() { return form_.list_has_counts ? out(counts_) : IntegersOut{}; }

  template <class List, class... Buffers>
  void search(const List& list, Buffers&... written) {
    source_.write(list);
    (written.download(), ..., counts_.download());
  }

  void make_entries(std::vector<std::int64_t> shape) {
    if (form_.list_has_counts) counts_ = integers({rows_});
    j_ = integers(shape);
    if (!form_.geometry) return;
    distances_ = {!form_.single_precision, form_.column_major, shape};
    shape.push_back(d_);
    shifts_ = integers(shape);
    vectors_ = {!form_.single_precision, form_.column_major, shape};
  }

  template <class... Index>
  Neighbor entry(Index... index) {
    Neighbor pair{j_(index...)};
    if (!form_.geometry) return pair;
    pair.distance = distances_(index...);
    for (int a = 0; a < d_; ++a) {
      pair.shift[a] = shifts_(index..., a);
      pair.vector[a] = vectors_(index..., a);
    }
    return pair;
  }

  static bool is_padding(const Neighbor& pair) {
    return pair == Neighbor{-1} && pair.vector == Position{} && pair.distance == 0;
  }

  void run_padded() {
    std::int64_t longest = 0;
    for (std::int64_t i = 0; !form_.capacity && i < rows_; ++i) longest = std::max(longest, counts_(i));
    const std::int64_t width = form_.capacity.value_or(std::min(longest, max_neighbors_) + rows_ % 3);
    make_entries({rows_, width});
    IntegerBuffer<Exec> lengths = integers({rows_});
    search(PaddedList{out(j_), out(lengths), counts_of_list(), out(shifts_), out(vectors_), out(distances_)}, j_,
           lengths, shifts_, vectors_, distances_);
    for (std::int64_t i = 0; i < rows_; ++i) {
      ASSERT_EQ(lengths(i), std::min({counts_(i), max_neighbors_, width})) << "row " << i;
      for (std::int64_t k = 0; k < lengths(i); ++k) outcome_.rows[i].push_back(entry(i, k));
      for (std::int64_t k = lengths(i); k < width; ++k) ASSERT_TRUE(is_padding(entry(i, k))) << "row " << i;
    }
  }

  void run_packed() {
    const std::int64_t capacity = form_.capacity.value_or(outcome_.total + rows_ % 3 * 150);
    make_entries({capacity});
    IntegerBuffer<Exec> offsets = integers({rows_ + 1}), i, size;
    if (form_.output == Output::csr) {
      search(CsrList{out(offsets), out(j_), counts_of_list(), out(shifts_), out(vectors_), out(distances_)}, offsets,
             j_, shifts_, vectors_, distances_);
    } else {
      i = integers({capacity});
      size = integers({});
      search(EdgeList{out(i), out(j_), out(size), out(offsets), counts_of_list(), out(shifts_), out(vectors_),
                      out(distances_)},
             i, j_, size, offsets, shifts_, vectors_, distances_);
      ASSERT_EQ(size(), offsets(rows_));
    }
    ASSERT_EQ(offsets(0), 0);
    for (std::int64_t row = 0; row < rows_; ++row) {
      ASSERT_EQ(offsets(row + 1), std::min(offsets(row) + std::min(counts_(row), max_neighbors_), capacity)) << row;
      for (std::int64_t k = offsets(row); k < offsets(row + 1); ++k) {
        ASSERT_TRUE(!i.given() || i(k) == row) << "entry " << k;
        outcome_.rows[row].push_back(entry(k));
      }
    }
    for (std::int64_t k = offsets(rows_); k < capacity; ++k) {
      ASSERT_TRUE(is_padding(entry(k)) && (!i.given() || i(k) == -1)) << "entry " << k;
    }
  }

  Outcome run_allocating() {
    const auto pairs = source_.allocate(form_.geometry ? all_quantities : PairQuantities{});
    const auto fetch = [](const auto& view) { return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view); };
    const auto i = fetch(pairs.i), j = fetch(pairs.j);
    const auto offsets = fetch(pairs.offsets), counts = fetch(pairs.counts);
    const auto shifts = fetch(pairs.shifts);
    const auto vectors = fetch(pairs.vectors);
    const auto distances = fetch(pairs.distances);
    EXPECT_EQ(offsets(counts.size()), outcome_.total = pairs.size());
    for (std::int64_t k = 0; k < pairs.size(); ++k) {
      EXPECT_TRUE(offsets(i(k)) <= k && k < offsets(i(k) + 1));
      Neighbor& pair = outcome_.rows.at(i(k)).emplace_back(Neighbor{j(k)});
      for (int a = 0; form_.geometry && a < d_; ++a) {
        pair.shift[a] = shifts(k, a);
        pair.vector[a] = vectors(k, a);
        pair.distance = distances(k);
      }
    }
    outcome_.counts.assign(counts.data(), counts.data() + counts.size());
    outcome_.counts.resize(rows_);
    return outcome_;
  }

  Form form_;
  int d_;
  std::int64_t rows_, max_neighbors_;
  Routes<Exec> source_;
  IntegerBuffer<Exec> j_, counts_, shifts_;
  RealBuffer<Exec> vectors_, distances_;
  Outcome outcome_;
};

}  // namespace

Outcome SearchTest::run(const Problem& problem, const Form& form) {
  return with_space(GetParam(), [&]<class Exec>(const Exec& /*exec*/) { return Runner<Exec>(problem, form).run(); });
}

Outcome SearchTest::visit(const Problem& problem, const Form& form) {
  return with_space(GetParam(), [&]<class Exec>(const Exec& /*exec*/) { return visit_pairs<Exec>(problem, form); });
}

}  // namespace vicinal::test
