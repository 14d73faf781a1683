// The file readers need no Kokkos, so the extension holds them itself. Paths and the file's text cross as bytes, since
// neither need be UTF-8.

#include "reader.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <utility>

#include <vicinal/io/reader.hpp>

#include "errors.hpp"
#include "gil.hpp"

namespace vicinal::python {
namespace {

using Vectors = std::array<std::array<double, 3>, 3>;

nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }

/// Runs `work` without the GIL, and raises its errors.
template <class Work>
auto reading(const Work& work) {
  const auto raise_as = [](const char* type, const std::exception& error) {
    const nb::object raised = nb::module_::import_("vicinal._read").attr("_error")(type, bytes_of(error.what()));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
    return nb::python_error();
  };
  try {
    return without_gil(work);
  } catch (const io::FileError& error) {
    throw raise_as("FileError", error);
  } catch (const InvalidArgument& error) {
    throw raise_as("InvalidArgument", error);
  }
}

/// A flat NumPy array that takes over the memory of `values`, each of which is one or more Numbers.
template <class Number, class Value>
nb::object to_numpy(std::vector<Value>&& values) {
  constexpr std::size_t width = std::is_same_v<Number, Value> ? 1 : 3;
  auto* const kept = new std::vector<Value>(std::move(values));
  const nb::capsule owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<Value>*>(vector); });
  return nb::cast(nb::ndarray<nb::numpy, Number>(kept->data(), {width * kept->size()}, owner));
}

/// The distinct names, and each atom's place among them.
nb::tuple species_of(const io::Frame& frame) {
  nb::list names;
  std::unordered_map<std::string_view, std::int64_t> places;
  std::vector<std::int64_t> types;
  for (const std::string& name : frame.species) {
    const auto [place, is_new] = places.try_emplace(name, places.size());
    if (is_new) names.append(bytes_of(name));
    types.push_back(place->second);
  }
  return nb::make_tuple(names, to_numpy<std::int64_t>(std::move(types)));
}

io::Reader open_file(const nb::bytes& path, std::array<std::int64_t, 3> frames, std::optional<std::array<bool, 3>> pbc,
                     std::optional<Vectors> vectors, std::optional<int> dimensions, const std::string& atom_style) {
  io::ReadOptions options = {
      .pbc = pbc, .dimensions = dimensions, .atom_style = atom_style, .frames = {frames[0], frames[1], frames[2]}};
  if (vectors) {
    const auto& [a, b, c] = *vectors;
    options.cell = Cell{.vectors = {{a[0], a[1], a[2]}, {b[0], b[1], b[2]}, {c[0], c[1], c[2]}}};
  }
  const std::string name(path.c_str(), path.size());
  return reading([&] { return io::Reader(name, options); });
}

nb::object read_frame(io::Reader& reader) {
  io::Frame frame;
  if (!reading([&] { return reader.read(frame); })) return nb::none();
  Vectors vectors;
  std::ranges::transform(frame.cell.vectors, vectors.begin(), [](const auto& vector) { return std::to_array(vector); });
  return nb::make_tuple(to_numpy<double>(std::move(frame.positions)), vectors, std::to_array(frame.cell.periodic),
                        species_of(frame), to_numpy<std::int64_t>(std::move(frame.ids)), frame.dimensions,
                        frame.number);
}

}  // namespace

void bind_reader(nb::module_& module) {
  nb::class_<io::Reader>(module, "Reader").def("read", read_frame);
  module.def("open_file", open_file, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(),
             nb::arg());
}

}  // namespace vicinal::python
