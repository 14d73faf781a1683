#include "force_fields.hpp"

namespace vicinal::test::force_fields {

struct CountAndCode {
  KOKKOS_FUNCTION Kokkos::Array<Id, 2> operator()(int /*i*/, const Entry& j, const Entry& k) const {
    return {1, code_of(j) * code_of(k)};
  }
};

struct CodeShares {
  KOKKOS_FUNCTION TripletShares<Id> operator()(int i, const Entry& j, const Entry& k) const {
    return {code_of(j) + code_of(k), code_of(j) * (code_of(k) + i), code_of(k) * (code_of(j) + i)};
  }
};

/// Adds up to zero only if all three points see j and k in the same order.
struct LopsidedShares {
  KOKKOS_FUNCTION TripletShares<Id> operator()(int /*i*/, const Entry& j, const Entry& k) const {
    return {-code_of(j) - 3 * code_of(k), code_of(j), 3 * code_of(k)};
  }
};

struct RealShares {
  KOKKOS_FUNCTION TripletShares<double> operator()(int /*i*/, const Entry& j, const Entry& k) const {
    return {j.vector[0] * k.vector[1], j.square, k.square / 3};
  }
};

struct AddCode {
  Id* sums;
  KOKKOS_FUNCTION void operator()(int i, const Entry& j, const Entry& k) const { sums[i] += code_of(j) * code_of(k); }
};

namespace {

VICINAL_ON_EACH_SPACE(Triplets);

TYPED_TEST(Triplets, MatchBruteForceInShortAndLongRows) {
  const TypeParam exec;
  for_seeds(0, 6, [&](int seed, Random& random) {
    const double side = std::array{0.9, 1.5, 3.0}[seed % 3];
    const Swarm<TypeParam> swarm(random, seed % 3 == 0 ? 4 + seed % 6 * 2 : 16, side);
    VerletList list(exec, swarm.capacity(200));
    list.update(exec, swarm.set(), swarm.cell(),
                {.cutoff = 1, .skin = 0.2, .self = seed % 2 == 0 ? SelfPair::exclude : SelfPair::include});

    const std::size_t rows = swarm.x.extent(0);
    std::vector<Id> by_centre(2 * rows), codes(rows), shares(rows);
    for (int i = 0; i < swarm.size(); ++i) {
      std::vector<std::pair<int, Id>> row;
      swarm.each_neighbor(i, 1, [&](int j, const std::array<int, 3>& s, double /*square*/) {
        const Id code = code_of(j, s[0], s[1], s[2]);
        for (const auto& [k, other] : row) {
          by_centre[2 * std::size_t(i)] += 1;
          by_centre[2 * std::size_t(i) + 1] = codes[i] += code * other;
          shares[i] += code + other;
          shares[j] += code * (other + i);
          shares[k] += other * (code + i);
        }
        row.emplace_back(j, code);
      });
    }

    const View<TypeParam, Id**> table("table", rows, 2);
    const View<TypeParam, Id*> sums("sums", rows);
    Kokkos::deep_copy(table, 7);
    reduce_triplets(exec, list, CountAndCode{}, table);
    EXPECT_EQ(values_of(table), by_centre);
    for_each_triplet(exec, list, AddCode{sums.data()});
    EXPECT_EQ(values_of(sums), codes);
    reduce_triplets(exec, list, CodeShares{}, sums);
    EXPECT_EQ(values_of(sums), shares);
    reduce_triplets(exec, list, LopsidedShares{}, sums);
    const std::vector<Id> lopsided = values_of(sums);
    EXPECT_EQ(std::accumulate(lopsided.begin(), lopsided.end(), Id{0}), 0);
    list.status().check(exec);
  });
}

TYPED_TEST(Triplets, KeepTheContractForAnyThreadCount) {
  const auto exec = new_instance<TypeParam>();
  Random random(1);
  Swarm<TypeParam> swarm(random, 60, 3);
  const View<TypeParam, double*> sums("sums", 68);
  const auto step = [&](const TypeParam& on, VerletList<TypeParam>& list) {
    list.update(on, swarm.set(), swarm.cell(), {.cutoff = 1, .skin = 0.1, .rebuild = Rebuild::force});
    reduce_triplets(on, list, RealShares{}, sums);
  };
  VerletList list(exec, swarm.capacity(40));
  expect_contract(exec,
                  {.run = [&] { step(exec, list); },
                   .change_inputs =
                       [&] {
                         swarm.move(0.3);
                         swarm.upload();
                       },
                   .run_fresh =
                       [&] {
                         const auto one_thread = with_threads<TypeParam>(1);
                         VerletList larger(one_thread, swarm.capacity(50));
                         step(one_thread, larger);
                         larger.status().check(one_thread);
                       }},
                  Outputs(sums));
}

TYPED_TEST(Triplets, RefuseWhatTheyCannotSum) {
  const TypeParam exec;
  Random random(2);
  const Swarm<TypeParam> swarm(random, 20, 2);
  const View<TypeParam, Id*> sums("sums", 28), few("few", 5);
  VerletList list(exec, swarm.capacity(40));
  list.update(exec, swarm.set(), swarm.cell(), {.cutoff = 1, .kind = ListKind::half});
  EXPECT_THAT([&] { reduce_triplets(exec, list, CodeShares{}, sums); },
              ThrowsMessage<InvalidArgument>(HasSubstr("half list")));

  list.update(exec, swarm.set(), swarm.cell(), {.cutoff = 1});
  reduce_triplets(exec, list, CodeShares{}, few);
  EXPECT_EQ(list.status().read(exec).needed(Fault::too_few_rows), 20);

  list.update(exec, Points{.positions = swarm.x, .count = 20, .owned = 10}, swarm.cell(), {.cutoff = 1});
  EXPECT_THROW(reduce_triplets(exec, list, CodeShares{}, few), InvalidArgument);
  reduce_triplets(exec, list, CodeShares{}, sums);
  EXPECT_TRUE(list.status().read(exec).has(Fault::one_sided_pair));
}

}  // namespace
}  // namespace vicinal::test::force_fields
