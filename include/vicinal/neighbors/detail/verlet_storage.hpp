#pragma once

#include <cstdint>

#include <vicinal/geometry/detail/grid.hpp>
#include <vicinal/neighbors/detail/stored_rows.hpp>

// What a Verlet list stores. It keeps its own copy of the points in the order of its bins, where a point's place is its
// "position". So the caller's order does not matter to those who read it.
//
// Its pairs stay in the tiles in which the search found them. A tile belongs to a group of rows from one bin, and names
// the few hundred periodic images of points, its "slots", that any of those rows has as a neighbour. An entry of a row
// is the number of a slot, and takes one byte. A group with more neighbours than one tile holds has a chain of them.
// The tiles lie end to end in one pool, in no fixed order.
namespace vicinal::detail {

/// A point as the last update saw it.
struct alignas(32) ListedPoint {
  static constexpr int image_bits = 10, far_image = -1;

  Vector coordinates;
  int index;
  int image;  ///< Its image, less one that its system shares, with `image_bits` for each axis. Or else `far_image`.

  /// A copy in two loads. A GPU would take three for a plain one.
  VICINAL_INLINE ListedPoint loaded() const {
    const auto plane = load_whole(coordinates.part), rest = load_whole(coordinates.part + 2);
    const auto words = Kokkos::bit_cast<Kokkos::Array<int, 2>>(rest[1]);
    return {{{plane[0], plane[1], rest[0]}}, words[0], words[1]};
  }

  VICINAL_INLINE static int pack(const Shift& image) {
    int packed = 0;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const unsigned field = image[a] + (1 << (image_bits - 1));
      packed |= field < 1 << image_bits ? static_cast<int>(field) << a * image_bits : far_image;
    }
    return packed;
  }

  /// The reverse, but for a constant that drops out of any difference.
  VICINAL_INLINE static Shift unpack(int image) {
    constexpr int mask = (1 << image_bits) - 1;
    return {{image & mask, image >> image_bits & mask, image >> 2 * image_bits}};
  }
};

/// The entries that one row has in a tile. Their slots rise, so an entry needs only the low byte of its slot. The rest
/// follows from where each page of 256 slots ends.
struct alignas(8) RowSpan {
  static constexpr int page = 256, most_pages = 4, count_bits = 10;

  std::uint16_t begin, size;
  std::uint32_t ends;  ///< Of all pages but the last, with `count_bits` each.

  template <class EndOfPage>
  VICINAL_INLINE static RowSpan of(int begin, int size, const EndOfPage& end_of_page) {
    RowSpan span = {static_cast<std::uint16_t>(begin), static_cast<std::uint16_t>(size), 0};
    VICINAL_UNROLL
    for (int p = 0; p + 1 < most_pages; ++p) span.ends |= static_cast<std::uint32_t>(end_of_page(p)) << p * count_bits;
    return span;
  }

  /// The first entry that lies past page p.
  VICINAL_INLINE int end_of_page(int p) const {
    return static_cast<int>((ends >> p * count_bits) % (1U << count_bits));
  }

  /// The slot of entry k, in a tile of at most so many pages.
  template <int Pages = most_pages>
  VICINAL_INLINE int slot(int k, int low_byte) const {
    VICINAL_UNROLL
    for (int p = 0; p + 1 < Pages; ++p) low_byte += k >= end_of_page(p) ? page : 0;
    return low_byte;
  }
};

/// The start of a tile. Room for some totals follows it, then a RowSpan for each row, a tag for each slot, and then the
/// entries.
struct alignas(16) TileHeader {
  static constexpr std::uint32_t no_next = 0;  ///< The tile at the pool's start is the first of its group.
  static constexpr int most_totals = 7;

  int first_row;  ///< As a position. The other rows follow it.
  std::uint16_t rows, slots;
  int first_point;  ///< Of the system.
  std::uint16_t
      point_bits;  ///< A tag has a position within the system in so many low bits, and a Grid's wrap code above.
  std::uint16_t entry_words;  ///< Of four entries each.
  int system;
  std::uint32_t next;
  std::int64_t first_entry;  ///< The number of its first entry in the whole list.

  VICINAL_INLINE std::int64_t bytes() const {
    return static_cast<std::int64_t>(sizeof(TileHeader) + most_totals * sizeof(double) + rows * sizeof(RowSpan) +
                                     (slots + entry_words) * sizeof(int));
  }

  VICINAL_INLINE int position_of(std::uint32_t tag) const {
    return first_point + static_cast<int>(tag & ((1U << point_bits) - 1));
  }
  VICINAL_INLINE int wrap_code_of(std::uint32_t tag) const { return static_cast<int>(tag >> point_bits); }
};

/// A tile in the pool, with a copy of its header.
struct StoredTile : TileHeader {
  TileHeader* home;

  VICINAL_INLINE double* totals() const { return reinterpret_cast<double*>(home + 1); }
  VICINAL_INLINE RowSpan* spans() const { return reinterpret_cast<RowSpan*>(totals() + most_totals); }
  VICINAL_INLINE std::uint32_t* tags() const { return reinterpret_cast<std::uint32_t*>(spans() + rows); }
  VICINAL_INLINE std::uint8_t* entries() const { return reinterpret_cast<std::uint8_t*>(tags() + slots); }
};

/// The tiles of a list. A tile's "address" counts units from the start of the pool.
struct TilePool {
  /// A reader may load so many bytes past the last entry: a part of a warp goes on while another's row does.
  static constexpr int padding = 1088;

  char* bytes = nullptr;
  std::int64_t units = 0;
  int unit_bits = 0;
  std::uint32_t* groups = nullptr;       ///< The address of each group's first tile.
  std::uint32_t* by_position = nullptr;  ///< The same for each row.

  VICINAL_INLINE TileHeader* header(std::uint32_t address) const {
    return reinterpret_cast<TileHeader*>(bytes + (std::int64_t{address} << unit_bits));
  }
  VICINAL_INLINE StoredTile operator[](std::uint32_t address) const { return {*header(address), header(address)}; }
};

/// An entry, as the pair test has it.
struct ExactEntry {
  int j;
  Shift shift;
  Vector vector;
  double square;
};

/// A Verlet list, in the form that kernels read.
struct VerletStorage : WalkedRows {
  TilePool pool;
  const int* group_count = nullptr;
  ListedPoint* points = nullptr;  ///< By position.
  int* positions = nullptr;       ///< By index.
  Shift* images = nullptr;        ///< By index. A point stands at x - image H.
  SystemCell* systems = nullptr;
  const Grid* grids = nullptr;  ///< Those of the last rebuild, which decode wraps.
  DistanceRules rules;
  double cutoff = 0;
  bool half = false;
  bool splits_ghosts = false;  ///< Whether it is a half list by index, whose images of one pair may lie in two rows.
  const std::uint64_t* identity =
      nullptr;                  ///< Tells this list from any other, also from one that had its memory before.
  const int* usable = nullptr;  ///< Whether its last rebuild succeeded.
  bool is_part = false;         ///< Whether `pool.groups` has only some of the groups.
  bool migrates = false;        ///< Whether its points may move to other ranks.

  /// The same list, with every entry as a pair.
  VerletStorage with_skin() const {
    VerletStorage all = *this;
    all.cutoff = all.square_cutoff = HUGE_VAL;
    all.has_rules = false;
    return all;
  }

  /// The shift of the pair of a row's point with the slot that has this tag and point.
  VICINAL_INLINE Shift shift(const StoredTile& tile, const ListedPoint& own, std::uint32_t tag,
                             const ListedPoint& other) const {
    const Shift shift = (own.image | other.image) < 0
                            ? images[own.index] - images[other.index]
                            : ListedPoint::unpack(own.image) - ListedPoint::unpack(other.image);
    const int code = tile.wrap_code_of(tag);
    return code == 0 ? shift : shift + grids[tile.system].decode(code);
  }

  VICINAL_INLINE ExactEntry entry(const StoredTile& tile, int row, int slot) const {
    const std::uint32_t tag = tile.tags()[slot];
    const ListedPoint own = points[tile.first_row + row], other = points[tile.position_of(tag)];
    const Shift s = shift(tile, own, tag, other);
    Vector vector = other.coordinates - own.coordinates;
    if (!s.is_zero()) vector = vector + combine(s, systems[tile.system].vectors);
    return {other.index, s, vector, dot(vector, vector)};
  }

  VICINAL_INLINE bool is_pair(int i, int j, double square) const {
    return square < square_cutoff && (!has_rules || rules.admit(i, j, Kokkos::sqrt(square)));
  }
};

}  // namespace vicinal::detail
