#pragma once

#include <cstdint>
#include <cstring>

#include "fill.hpp"

namespace vicinal::detail::scatter {

struct StoreAt {
  char* address;

  template <class Store>
  VICINAL_INLINE void operator()(const Store& store) const {
    store(address);
  }
};

/// A gather only moves bytes, so types of one size can share a kernel. Calls use(word), where the word holds `pack`
/// copies of the fill and its type depends only on its size.
template <class Use>
void with_fill_word(Storage storage, const Number& fill, int pack, const Use& use) {
  alignas(16) char bytes[16] = {};
  Pattern(storage, fill, pack).with_store(StoreAt{bytes});
  const auto as = [&]<class Word>(Word word) {
    std::memcpy(&word, bytes, sizeof(word));
    use(word);
  };
  switch (pack * bytes_of(storage)) {
    case 2: return as(Pack<std::uint16_t, 1>{});
    case 4: return as(Pack<std::uint32_t, 1>{});
    case 8: return as(Pack<std::uint32_t, 2>{});
    default: return as(Pack<std::uint32_t, 4>{});
  }
}

}  // namespace vicinal::detail::scatter
