#pragma once

#include "share.hpp"

namespace vicinal::test {

/// A distributed Verlet list that follows a problem, and is held to the oracle at each update.
template <class Scalar = double>
struct Follower {
  Exec exec = new_instance<Exec>();
  Problem problem;
  Share<Scalar> share;
  DeviceFilter filter{problem};
  DeviceView<std::int64_t*> carried{"carried", share.x.extent(0)};
  VerletOptions options;
  DistributedVerletList<Exec> list{exec, world(), {}};

  Follower(const Problem& start, double skin)
      : problem(start),
        share(start),
        options{start.cutoff, skin, start.half ? ListKind::half : ListKind::full,
                start.self ? SelfPair::include : SelfPair::exclude, filter.filter} {
    Kokkos::deep_copy(carried, share.ids);
  }

  bool update(const Decomposition& decomposition) {
    share.load(problem);
    bool rebuilt = false;
    make_room(exec, list, std::tuple_cat(share.views(), std::tie(carried)),
              [&] { rebuilt = list.update(exec, decomposition, share.points(), share.owned, options, carried); });
    EXPECT_EQ(over_ranks(rebuilt), rebuilt ? rank_count() : 0);
    EXPECT_EQ(list.local().statistics(exec).just_rebuilt, rebuilt);
    return rebuilt;
  }

  bool checked_update(const Decomposition& decomposition) {
    const bool rebuilt = update(decomposition);
    const auto pairs = trim_neighbors(exec, list.local());
    expect_rows(problem, share.indices(list.ghosts().count()), share.owned, pairs);
    const auto ids = on_host(share.ids), copies = on_host(carried);
    EXPECT_TRUE(std::equal(ids.data(), ids.data() + (rebuilt ? list.ghosts().count() : share.owned), copies.data()));

    const auto i = on_host(pairs.i), j = on_host(pairs.j);
    const auto shifts = on_host(pairs.shifts);
    const auto images = on_host(list.ghosts().images());
    int stale_images = 0;
    for (std::int64_t k = 0; k < pairs.size(); ++k) stale_images += shifts(k, 0) != images(j(k), 0) - images(i(k), 0);
    EXPECT_EQ(stale_images, 0);
    return rebuilt;
  }
};

struct CountPair {
  KOKKOS_FUNCTION int operator()(int /*i*/, int /*j*/, const Kokkos::Array<double, 3>& /*r*/, double /*square*/) const {
    return 1;
  }
};

}  // namespace vicinal::test
