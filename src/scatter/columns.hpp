#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <vicinal/core/hardware/arithmetic.hpp>

namespace vicinal::detail::scatter {

/// A struct lists all its data members as `using Fields = Members<&S::a, &S::b>`.
template <auto... Member>
struct Members {};

template <class Record, int N, auto Member>
struct Column {
  std::remove_reference_t<decltype(Record().*Member)> values[N];
};

/// N records, stored member by member so that a loop over them vectorises. They start out uninitialised.
template <class Record, int N, class Fields = typename Record::Fields>
struct Columns;

template <class Record, int N, auto... Member>
struct Columns<Record, N, Members<Member...>> : Column<Record, N, Member>... {
  VICINAL_INLINE Record get(int k) const {
    Record record;
    ((record.*Member = Column<Record, N, Member>::values[k]), ...);
    return record;
  }

  VICINAL_INLINE void set(int k, const Record& record) {
    ((Column<Record, N, Member>::values[k] = record.*Member), ...);
  }

  VICINAL_INLINE void set_if(bool wanted, int k, Record record) {
    ((record.*Member = choose(wanted, record.*Member, get(k).*Member)), ...);
    set(k, record);
  }
};

}  // namespace vicinal::detail::scatter
