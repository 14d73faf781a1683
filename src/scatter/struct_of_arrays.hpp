#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <vicinal/core/hardware/arithmetic.hpp>

namespace vicinal::detail::scatter {

/// A struct lists all its data members as `using Fields = FieldList<&S::a, &S::b>`.
template <auto... Field>
struct FieldList {};

template <class Record, int N, auto Field>
struct FieldArray {
  std::remove_reference_t<decltype(Record().*Field)> values[N];
};

/// N records, stored member by member so that a loop over them vectorises. They start out uninitialised.
template <class Record, int N, class Fields = typename Record::Fields>
struct StructOfArrays;

template <class Record, int N, auto... Field>
struct StructOfArrays<Record, N, FieldList<Field...>> : FieldArray<Record, N, Field>... {
  VICINAL_INLINE Record get(int k) const {
    Record record;
    ((record.*Field = FieldArray<Record, N, Field>::values[k]), ...);
    return record;
  }

  VICINAL_INLINE void set(int k, const Record& record) {
    ((FieldArray<Record, N, Field>::values[k] = record.*Field), ...);
  }

  VICINAL_INLINE void set_if(bool wanted, int k, Record record) {
    ((record.*Field = choose(wanted, record.*Field, get(k).*Field)), ...);
    set(k, record);
  }
};

}  // namespace vicinal::detail::scatter
