#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/detail/plan.hpp>
#include <vicinal/neighbors/verlet_list.hpp>

namespace vicinal {

/// For each row, the points whose pairs with it are special. A pair whose points both have a row must be listed in
/// both, with the same class.
struct SpecialTable {
  IntegersIn partners = {};  ///< (rows, width): indices or, where `ids` is given, ids. -1 is padding.
  IntegersIn classes = {};   ///< (rows, width): from 1 to 255. Those of padding are not read.
  IntegersIn ids = {};       ///< (n), ghosts included.
};

/// The classes of a SpecialPairs, as a handle that kernels capture by value. It stays valid while the plan lives. It
/// does not check the entry.
class SpecialPairsHandle {
 public:
  SpecialPairsHandle() = default;
  /// Refers to a class for each entry, in device memory. SpecialPairs::handle makes one for you.
  explicit SpecialPairsHandle(const std::uint8_t* classes) : classes_(classes) {}

  /// The class of the list's entry with this number, which is 0 for an ordinary pair.
  KOKKOS_FUNCTION int operator()(std::int64_t entry) const { return classes_[entry]; }

 private:
  const std::uint8_t* classes_ = nullptr;
};

namespace detail {

template <class Exec>
struct CompiledSpecialPairs {
  using Capacity = VerletCapacity;
  using Owner = Plan<Exec, CompiledSpecialPairs>;
  static constexpr const char* label = "vicinal::special_pairs::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static void update(const Exec& exec, const Owner& plan, const VerletList<Exec>& list, const SpecialTable& table);
  static SpecialPairsHandle handle(const Owner& plan);
};

}  // namespace detail

/// A plan that gives each stored entry of a Verlet list a class, such as 1, 2 or 3 for atoms that are so many bonds
/// apart. Only the nearest image of a partner is special. Its capacity is that of the list.
template <ExecutionSpace Exec>
class SpecialPairs : public detail::Plan<Exec, detail::CompiledSpecialPairs<Exec>> {
  using Compiled = detail::CompiledSpecialPairs<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Call it after each update of the list. It reads the table, and assigns the classes anew if that has changed or the
  /// list was rebuilt or replaced. Does not allocate or synchronise, so it can be captured.
  void update(const Exec& exec, const VerletList<Exec>& list, const SpecialTable& table) {
    Compiled::update(exec, *this, list, table);
  }

  /// The handle through which kernels read the classes. Does not synchronise.
  SpecialPairsHandle handle() const { return Compiled::handle(*this); }
};

template <ExecutionSpace Exec, class... Memory>
SpecialPairs(const Exec&, const VerletCapacity&, const Memory&...) -> SpecialPairs<Exec>;

}  // namespace vicinal
