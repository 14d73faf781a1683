#include "search_cases.hpp"

#include <algorithm>
#include <tuple>

#include "knn/clouds.hpp"

namespace vicinal::perf {

std::vector<SearchCase> search_cases() {
  const auto of = [](int n) { return [n] { return liquid(n); }; };
  const auto filtered = [](const std::string& name, int n, const Filters& filters, Output output = Output::padded) {
    const auto make = [n] {
      Workload workload = liquid(n);
      workload.cutoff = 2.5;
      return workload;
    };
    return SearchCase{"filter/liquid" + std::to_string(n) + "_" + name, make, output, {}, {}, filters};
  };
  const auto dilute = [](double cutoff) {
    return [cutoff] { return cloud(1000000, 100, cutoff, Boundary::periodic); };
  };
  const auto dense = [](int n, double cutoff = 0.3) { return [=] { return cloud(n, 1, cutoff, Boundary::open); }; };
  const auto shaped = [](const char* shape, int n) {
    return [=] {
      Workload workload = cloud(shape, n);
      workload.cutoff = 0.3;
      return workload;
    };
  };
  const auto long_rows = [] { return cloud(2000, 12.6, 13.36, Boundary::periodic); };  // 10,000 pairs a row.
  const PairQuantities shifts = {.shifts = true}, geometry = {.shifts = true, .vectors = true};
  const RadiusOptions half = {.kind = ListKind::half}, sorted = {.order = RowOrder::sorted};
  const RadiusOptions nearest16 = {.max_neighbors = 16}, nearest32 = {.max_neighbors = 32};
  const RadiusOptions lowest16 = {.max_neighbors = 16, .keep = Keep::lowest_index};
  return {
      {"liquid10", of(10)},
      {"liquid20", of(20)},
      {"liquid20_half", of(20), Output::padded, {}, half},
      {"liquid20_half_by_id", of(20), Output::padded, {}, half, {.ids = true}},
      {"liquid20_sorted", of(20), Output::padded, {}, sorted},
      {"liquid20_shifts", of(20), Output::padded, shifts},
      {"liquid20_nearest32", of(20), Output::padded, {}, nearest32},
      {"liquid20_csr", of(20), Output::csr},
      {"liquid20_edges", of(20), Output::edges},
      {"liquid20_edges_distances", of(20), Output::edges, {.distances = true}},
      {"liquid20_edges_shifts_vectors", of(20), Output::edges, geometry},
      {"liquid40", of(40)},
      {"liquid40_csr", of(40), Output::csr},
      {"liquid40_droplet", [] { return droplet(liquid(40)); }},
      {"liquid40_outlier", [] { return with_outlier(liquid(40)); }},
      {"liquid40_clump_csr", [] { return with_clump(liquid(40)); }, Output::csr},
      {"slab", [] { return liquid(180, 180, 2); }},
      {"liquid64", of(64)},
      {"liquid64_shuffled", [] { return shuffled(liquid(64)); }},
      {"liquid64_triclinic", [] { return triclinic(liquid(64)); }},
      {"liquid64_sorted", of(64), Output::padded, {}, sorted},
      {"liquid64_half", of(64), Output::padded, {}, half},
      {"liquid64_half_by_id", of(64), Output::padded, {}, half, {.ids = true}},
      {"liquid64_nearest32", of(64), Output::padded, {}, nearest32},
      {"liquid64_shifts", of(64), Output::padded, shifts},
      {"liquid64_csr", of(64), Output::csr},
      {"liquid64_edges_shifts_vectors", of(64), Output::edges, geometry},
      {"fcc20_nearest32", [] { return perfect_fcc(20); }, Output::padded, {}, nearest32},
      {"fcc64_nearest32", [] { return perfect_fcc(64); }, Output::padded, {}, nearest32},
      {"water5_5_shifts", [] { return water(5, 5); }, Output::padded, shifts},
      {"water13_6_shifts", [] { return water(13, 6); }, Output::padded, shifts},
      {"water32_6_shifts", [] { return water(32, 6); }, Output::padded, shifts},
      {"water20_15_shifts", [] { return water(20, 15); }, Output::padded, shifts},
      {"water20_15", [] { return water(20, 15); }},
      {"water20_15_sorted", [] { return water(20, 15); }, Output::padded, {}, sorted},
      {"crystals64_shifts", [] { return crystals(64); }, Output::padded, shifts},
      {"crystals4096_shifts", [] { return crystals(4096); }, Output::padded, shifts},
      {"spheres1", [] { return spheres(1); }, Output::csr},
      {"spheres20", [] { return spheres(20); }, Output::csr},
      {"spheres_spread", [] { return spheres_spread(20); }, Output::csr},
      {"spheres_one_large", [] { return spheres(8, 1); }, Output::csr},
      {"types_mixed", [] { return types_mixed(10); }, Output::csr},
      {"dilute_1.5", dilute(1.5), Output::csr},
      {"dilute_0.8", dilute(0.8), Output::csr},
      {"dilute_0.7", dilute(0.7), Output::csr},
      {"dilute_0.2", dilute(0.2), Output::csr},
      {"dense_nearest16_50000", dense(50000), Output::padded, {}, nearest16},
      {"dense_nearest16_500000", dense(500000), Output::padded, {}, nearest16},
      {"liquid40_clump_nearest16", [] { return with_clump(liquid(40)); }, Output::padded, {}, nearest16},
      {"clustered_nearest16_50000", shaped("clustered", 50000), Output::padded, {}, nearest16},
      {"clustered_nearest16_500000", shaped("clustered", 500000), Output::padded, {}, nearest16},
      {"outliers_nearest16_50000", shaped("outliers", 50000), Output::padded, {}, nearest16},
      {"outliers_nearest16_500000", shaped("outliers", 500000), Output::padded, {}, nearest16},
      {"dense_lowest16_50000", dense(50000), Output::padded, {}, lowest16},
      {"dense_lowest16_500000", dense(500000), Output::padded, {}, lowest16},
      {"one_bin_lowest16_50000", dense(50000, 4), Output::padded, {}, lowest16},
      {"one_bin_lowest16_500000", dense(500000, 4), Output::padded, {}, lowest16},
      {"long_rows", long_rows, Output::csr},
      {"long_rows_sorted", long_rows, Output::csr, {}, sorted},
      {"batch1024x64", [] { return batch(1024, 64, 8.6, 5); }},
      {"batch32x4096", [] { return batch(32, 4096, 1, 0.1); }},
      {"batch1x131072", [] { return batch(1, 131072, 53.75, 2.8); }},
      filtered("none", 20, {}),
      filtered("types4", 20, {.types = 4}),
      filtered("exclusions4", 20, {.exclusions = 4}),
      filtered("exclusions4_by_id", 20, {.exclusions = 4, .ids = true}),
      filtered("radii", 20, {.radii = true}),
      filtered("lower", 20, {.lower_cutoff = 1}),
      filtered("none", 64, {}),
      filtered("types4", 64, {.types = 4}),
      filtered("types100", 64, {.types = 100}),
      filtered("exclusions4", 64, {.exclusions = 4}),
      filtered("exclusions4_by_id", 64, {.exclusions = 4, .ids = true}),
      filtered("exclusions16", 64, {.exclusions = 16}),
      filtered("types4_exclusions4", 64, {.types = 4, .exclusions = 4}),
      filtered("radii", 64, {.radii = true}),
      filtered("lower", 64, {.lower_cutoff = 1}),
      filtered("none_csr", 64, {}, Output::csr),
      filtered("types4_csr", 64, {.types = 4}, Output::csr),
      filtered("exclusions4_csr", 64, {.exclusions = 4}, Output::csr),
  };
}

std::vector<SearchCase> form_cases(const Workload& workload) {
  const auto make = [&workload] { return workload; };
  return {
      {"file/padded", make},
      {"file/padded_shifts", make, Output::padded, {.shifts = true}},
      {"file/padded_half", make, Output::padded, {}, {.kind = ListKind::half}},
      {"file/csr", make, Output::csr},
      {"file/edges", make, Output::edges},
      {"file/distances", make, Output::edges, {.distances = true}},
      {"file/shifts_vectors", make, Output::edges, {.shifts = true, .vectors = true}},
      {"file/counts", make, Output::counts},
      {"file/half", make, Output::edges, {}, {.kind = ListKind::half}},
      {"file/sorted", make, Output::edges, {}, {.order = RowOrder::sorted}},
  };
}

std::vector<Neighbor> expected_row(const SearchCase& spec, const Workload& workload, std::int64_t i) {
  std::vector<Neighbor> row = neighbors_of(workload, i);
  const auto id = [&](std::int64_t point) { return spec.filters.id(point, std::ssize(workload.positions)); };
  std::erase_if(row, [&](const Neighbor& pair) {
    const bool in_lower_half = std::pair(id(pair.j), pair.shift) < std::pair(id(i), std::array{0, 0, 0});
    return (spec.options.kind == ListKind::half && in_lower_half) ||
           !spec.filters.keep(i, pair.j, pair.distance, workload.cutoff);
  });
  if (const auto most = spec.options.max_neighbors; most && std::ssize(row) > *most) {
    if (spec.options.keep == Keep::nearest) std::ranges::stable_sort(row, {}, &Neighbor::distance);
    row.resize(*most);
    std::ranges::sort(row, {}, [](const Neighbor& pair) { return std::tie(pair.j, pair.shift); });
  }
  return row;
}

}  // namespace vicinal::perf
