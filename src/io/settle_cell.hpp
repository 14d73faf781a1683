#pragma once

#include <vicinal/io/frame.hpp>
#include <vicinal/io/options.hpp>

#include "line_source.hpp"

namespace vicinal::io::detail {

/// Applies the options to the cell and the dimensions that the file gave, opens z in two dimensions, and checks the
/// result. Throws FileError.
void settle_cell(const LineSource& source, const ReadOptions& options, Frame& frame);

}  // namespace vicinal::io::detail
