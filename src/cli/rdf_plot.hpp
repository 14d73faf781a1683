#pragma once

#include <string>
#include <vector>

namespace vicinal::cli {

/// A self-contained SVG of g, which has equal bins from 0 to the cutoff. The name and the caption may hold any bytes.
std::string rdf_plot(const std::vector<double>& g, double cutoff, const std::string& name, const std::string& caption);

}  // namespace vicinal::cli
