#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <vicinal/distributed/detail/field.hpp>
#include <vicinal/neighbors/pair_values.hpp>

namespace vicinal::detail {

/// The memory of a PairValues, whatever its type.
struct PairValueBytes {
  PairRecords records;
  char* values;
  std::int64_t value_size;
  Status status;
};

/// A PairValues that follows its points across ranks. The functions may throw, so they are called within an agreement.
template <class Exec>
struct History {
  std::shared_ptr<const char> identity;
  std::function<PairValueBytes()> memory;
  std::function<void(const VerletList<Exec>& list, const IntegersIn& ids)> update;
};

/// All that moves with the points of a DistributedVerletList.
template <class Exec>
struct Travellers {
  std::vector<Field> fields;
  std::vector<History<Exec>> histories;

  template <class... Arguments>
  explicit Travellers([[maybe_unused]] const Exec& exec, Arguments&... arguments) {
    (add(exec, arguments), ...);
  }

  template <FieldView View>
  void add(const Exec& /*exec*/, const View& view) {
    fields.push_back(field_of(view));
  }

  template <class View>
  void add(const Exec& /*exec*/, const WithRole<View>& given) {
    fields.emplace_back(field_of(given.view)).role = given.role;
  }

  void add(const Exec& /*exec*/, Fields all) { fields.insert(fields.end(), all.begin(), all.end()); }

  template <class T>
  void add(const Exec& exec, PairValues<T, Exec>& values) {
    const auto memory = [&]() -> PairValueBytes {
      const PairValueMemory<T> typed = memory_of(exec, values);
      return {typed.records, reinterpret_cast<char*>(typed.values), sizeof(T), values.status()};
    };
    histories.push_back({identity_of(values), memory,
                         [&](const VerletList<Exec>& list, const IntegersIn& ids) { values.update(exec, list, ids); }});
  }
};

/// A View with or without a role, or a PairValues.
template <class T, class Exec>
concept Traveller = requires(Travellers<Exec>& all, const Exec& exec, T& one) { all.add(exec, one); };

}  // namespace vicinal::detail
