#include "binary_checks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "text.hpp"

namespace vicinal::io::detail {
namespace {

/// Of four bytes at most.
std::uint32_t unsigned_in(std::string_view bytes, bool is_big_endian = true) {
  std::uint32_t value = 0;
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    value = value << 8 | static_cast<unsigned char>(bytes[is_big_endian ? k : bytes.size() - 1 - k]);
  }
  return value;
}

/// How many bits a whole position takes, on a grid with so many points along each axis.
std::int64_t bits_of_position(const std::array<std::uint64_t, 3>& sizes) {
  const auto width = [](std::uint64_t value) { return static_cast<std::int64_t>(std::bit_width(value)); };
  const auto [x, y, z] = sizes;
  if (std::max({x, y, z}) >= 1 << 24) return width(x) + width(y) + width(z);
  const std::uint64_t upper = (x * y >> 24) * z + ((x * y & 0xffffff) * z >> 24);  // The product has up to 72 bits.
  return upper > 0 ? 24 + width(upper) : width(x * y * z);
}

/// The bits are a sequence of whole positions. Each is followed by a flag, by a new length for the runs if that is set,
/// and by a run of nearby atoms that take `small_bits` each. The new length also moves that number by up to one.
bool describes_atoms(std::span<const char> bytes, std::int64_t atoms, std::int64_t whole_bits,
                     std::int64_t small_bits) {
  const auto all_bits = 8 * std::ssize(bytes);
  std::int64_t at = 0, run = 0;
  const auto take = [&](int count) {
    int value = 0;
    for (; count > 0; --count, ++at) value = 2 * value + (at < all_bits ? bytes[at / 8] >> (7 - at % 8) & 1 : 0);
    return value;
  };
  while (atoms > 0 && at < all_bits && small_bits >= 9 && small_bits <= 72) {
    at += whole_bits;
    int change = 0;
    if (take(1) != 0) {
      const int code = take(5);
      run = code / 3;
      change = code % 3 - 1;
    }
    at += run * small_bits;
    atoms -= 1 + run;
    small_bits += change;
  }
  return atoms == 0 && (at + 7) / 8 == std::ssize(bytes);
}

}  // namespace

void check_dcd_title(const LineSource& source) {
  const std::string_view start = source.first_bytes();
  const std::size_t marker = start.find("CORD"), title = 84 + 2 * marker;
  if (start.size() < title + marker + 4) return;
  const bool is_big_endian = start[0] == 0;
  const std::uint32_t size = unsigned_in(start.substr(is_big_endian ? title + marker - 4 : title, 4), is_big_endian);
  const std::uint32_t lines = unsigned_in(start.substr(title + marker, 4), is_big_endian);
  if (size % 80 == 4 && lines != size / 80) {
    source.fail_at(0, "the header is damaged: its title has ", size / 80, " lines, but counts ", lines);
  }
}

void check_netcdf_units(const LineSource& source) {
  using namespace std::string_view_literals;
  constexpr std::string_view text_named_units = "\0\0\0\x05units\0\0\0\0\0\0\x02"sv;
  std::string_view header = source.first_bytes(1 << 16);
  for (std::size_t at = 0; (at = header.find(text_named_units)) != std::string_view::npos;) {
    header.remove_prefix(at + text_named_units.size());
    if (header.size() < 4) return;
    const std::string_view unit = header.substr(4, unsigned_in(header.substr(0, 4)));
    if (is_among(keyword(unit.substr(0, unit.find('\0'))), {"nm", "nanometer", "nanometers"})) {
      source.fail_at(0, "the lengths are in nanometres, but Amber's convention for NetCDF needs them in angstrom");
    }
  }
}

void XtcChecker::next(bool wanted) {
  ++step_;
  const std::int64_t magic = read_integer(), atoms = read_integer();
  file_.ignore(11 * sizeof(float));  // The step, the time and the box.
  if (magic != 1995 || atoms < 0 || read_integer() != atoms || (step_ > 0 && atoms != atoms_)) fail();
  atoms_ = atoms;
  if (atoms <= 9) {  // These are not compressed.
    file_.ignore(12 * atoms);
    return;
  }
  file_.ignore(sizeof(float));  // The precision.
  const std::array lowest = {read_integer(), read_integer(), read_integer()};
  std::array<std::uint64_t, 3> sizes = {};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t size = read_integer() - lowest[axis] + 1;
    if (size < 1 || size > INT32_MAX) fail();
    sizes[axis] = static_cast<std::uint64_t>(size);
  }
  const std::int64_t small_bits = read_integer(), bytes = read_integer();
  if (bytes < 1 || bytes > source_.bytes_left()) fail();
  const std::streampos end = file_.tellg() + std::streamoff((bytes + 3) / 4 * 4);
  if (wanted) {
    bytes_.resize(static_cast<std::size_t>(bytes));
    if (!file_.read(bytes_.data(), bytes) || !describes_atoms(bytes_, atoms, bits_of_position(sizes), small_bits))
      fail();
  }
  file_.seekg(end);
}

std::int64_t XtcChecker::read_integer() {
  std::array<char, 4> bytes = {};
  if (!file_.read(bytes.data(), bytes.size())) fail();
  return static_cast<std::int32_t>(unsigned_in({bytes.data(), bytes.size()}));
}

void XtcChecker::fail() const { source_.fail_at(0, "step ", step_, " of the file is truncated or damaged"); }

}  // namespace vicinal::io::detail
