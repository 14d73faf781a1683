#pragma once

#include <vicinal/io/reader.hpp>

#include "line_source.hpp"

namespace vicinal::io::detail {

/// Tells the format from the start of the file, and rewinds. Throws FileError for a format that no build reads, with a
/// command that converts the file if the format is a known one.
Format recognise(LineSource& source);

}  // namespace vicinal::io::detail
