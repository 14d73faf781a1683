#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "arguments.hpp"

#include "stored.hpp"

namespace vicinal::detail::scatter {

/// The bytes of one value, or of a pack of them, so that one kernel can fill arrays of any type.
class Pattern {
 public:
  Pattern(Storage storage, const Number& number, int pack) : bytes_(pack * bytes_of(storage)) {
    switch (storage) {
      case Storage::float16: repeat(Float16(value_of<float>(number))); break;
      case Storage::bfloat16: repeat(BFloat16(value_of<float>(number))); break;
      case Storage::float32: repeat(value_of<float>(number)); break;
      case Storage::float64: repeat(value_of<double>(number)); break;
      case Storage::int32: repeat(value_of<std::int32_t>(number)); break;
      default: repeat(value_of<std::int64_t>(number));
    }
  }

  /// Calls f(store), where store(address) writes the pattern.
  template <class F>
  VICINAL_INLINE void with_store(const F& f) const {
    const auto store_of = [&]<class Word>(Word word) VICINAL_HOT {
      f([word](char* address) VICINAL_HOT { object_at<Word>(address) = word; });
    };
    if (bytes_ == 16) return store_of(words_);
    if (bytes_ == 8) return store_of(Pack<std::uint32_t, 2>{words_.at[0], words_.at[1]});
    bytes_ == 4 ? store_of(words_.at[0]) : store_of(static_cast<std::uint16_t>(words_.at[0]));
  }

 private:
  template <class Stored>
  void repeat(Stored value) {
    std::array<Stored, sizeof words_ / sizeof value> values;
    values.fill(value);
    words_ = std::bit_cast<decltype(words_)>(values);
  }

  Pack<std::uint32_t, 4> words_ = {};
  int bytes_;
};

/// How many values of this type the element-wise kernels move as one word.
inline int pack_of(Storage storage) { return storage == Storage::float32 || bytes_of(storage) == 2 ? 4 : 2; }

/// Enqueues the filling of an array that is not empty.
template <class Exec>
void fill_all(const Exec& exec, const Array& out, const Number& value);

}  // namespace vicinal::detail::scatter
