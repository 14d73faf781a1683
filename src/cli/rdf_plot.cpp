#include "rdf_plot.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include <vicinal/core/error.hpp>

#include "xml_text.hpp"

namespace vicinal::cli {
namespace {

// In pixels.
constexpr int width = 800, height = 500;
constexpr double left = 90, right = 740, top = 70, bottom = 440, middle = (left + right) / 2;

constexpr std::size_t most_steps = 1300;  // Two a pixel.
constexpr std::size_t longest_name = 56;

/// Runs from 0 to `end`, and from one pixel to another.
struct Axis {
  double end, from, to;

  double pixel(double value) const { return from + (to - from) * (value / end); }

  /// At most nine multiples of 1, 2 or 5 times a power of ten.
  std::vector<double> ticks() const {
    const double least = end / 8, power = std::pow(10, std::floor(std::log10(least)));
    const double step = power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    std::vector<double> values;
    for (int k = 0; k * step <= end * (1 + 1e-9); ++k) values.push_back(k * step);
    return values;
  }
};

void draw_line(std::ostream& svg, double x1, double y1, double x2, double y2, const char* style) {
  svg << "<line x1='" << x1 << "' y1='" << y1 << "' x2='" << x2 << "' y2='" << y2 << "' " << style << "/>\n";
}

void draw_text(std::ostream& svg, double x, double y, const std::string& xml, const char* style) {
  svg << "<text x='" << x << "' y='" << y << "' " << style << '>' << xml << "</text>\n";
}

void draw_axes(std::ostream& svg, const Axis& x, const Axis& y) {
  const char* const grid = "stroke='#e6e6e6'";
  const char* const ink = "stroke='#222'";
  for (const double r : x.ticks()) {
    draw_line(svg, x.pixel(r), top, x.pixel(r), bottom, grid);
    draw_line(svg, x.pixel(r), bottom, x.pixel(r), bottom + 5, ink);
    draw_text(svg, x.pixel(r), bottom + 21, detail::concatenate(r), "text-anchor='middle'");
  }
  for (const double g : y.ticks()) {
    draw_line(svg, left, y.pixel(g), right, y.pixel(g), grid);
    draw_line(svg, left - 5, y.pixel(g), left, y.pixel(g), ink);
    draw_text(svg, left - 9, y.pixel(g) + 4.5, detail::concatenate(g), "text-anchor='end'");
  }
  draw_line(svg, left, bottom, right, bottom, ink);
  draw_line(svg, left, top, left, bottom, ink);
  draw_text(svg, middle, bottom + 45, "r, in the file's unit of length", "text-anchor='middle' font-size='15'");
  draw_text(svg, -(top + bottom) / 2, 24, "g(r)", "text-anchor='middle' font-size='15' transform='rotate(-90)'");
}

/// A step for each bin. Bins too narrow to see share a step that spans their range, so that no peak is lost.
void draw_curve(std::ostream& svg, const std::vector<double>& g, const Axis& y) {
  const auto bins = std::ssize(g), per_step = static_cast<std::ptrdiff_t>((g.size() + most_steps - 1) / most_steps);
  const Axis x{static_cast<double>(bins), left, right};
  svg << "<path fill='none' stroke='#1764ab' stroke-width='1.6' stroke-linejoin='round' d='M" << left << ' '
      << y.pixel(g.front());
  for (std::ptrdiff_t first = 0; first < bins; first += per_step) {
    const std::ptrdiff_t end = std::min(first + per_step, bins);
    const auto [low, high] = std::minmax_element(g.begin() + first, g.begin() + end);
    if (*low < *high) svg << " V" << y.pixel(*high);
    svg << " V" << y.pixel(*low) << " H" << x.pixel(static_cast<double>(end));
  }
  svg << "'/>\n";
}

}  // namespace

std::string rdf_plot(const std::vector<double>& g, double cutoff, const std::string& name, const std::string& caption) {
  const Axis x{cutoff, left, right};
  const Axis y{1.08 * std::max(1.12, *std::max_element(g.begin(), g.end())), bottom, top};

  std::ostringstream svg;
  svg << std::fixed << std::setprecision(2) << R"(<?xml version="1.0" encoding="UTF-8"?>)" << '\n'
      << R"(<svg xmlns="http://www.w3.org/2000/svg" width=')" << width << "' height='" << height << "' viewBox='0 0 "
      << width << ' ' << height << "' font-family='sans-serif' font-size='13' fill='#222'>\n"
      << "<title>g(r) of " << xml_text(name) << "</title>\n"
      << "<rect width='100%' height='100%' fill='white'/>\n";
  draw_text(svg, middle, 30, "g(r) of " + xml_text(name, longest_name), "text-anchor='middle' font-size='17'");
  draw_text(svg, middle, 52, xml_text(caption), "text-anchor='middle' fill='#666'");
  draw_axes(svg, x, y);
  draw_line(svg, left, y.pixel(1), right, y.pixel(1), "stroke='#666' stroke-dasharray='6 4'");
  draw_text(svg, right + 8, y.pixel(1) + 4.5, "g = 1", "fill='#666'");
  draw_curve(svg, g, y);
  svg << "</svg>\n";
  return svg.str();
}

}  // namespace vicinal::cli
