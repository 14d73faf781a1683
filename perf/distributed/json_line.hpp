#pragma once

#include <concepts>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

namespace vicinal::perf {

/// A flat JSON object.
class JsonLine {
 public:
  template <class Number>
    requires std::integral<Number> || std::floating_point<Number>
  void add(const std::string& key, Number value) {
    begin(key) << std::setprecision(15) << value;
  }

  void add(const std::string& key, const std::vector<double>& values) {
    begin(key) << "[";
    for (std::size_t k = 0; k < values.size(); ++k) members_ << (k > 0 ? ", " : "") << values[k];
    members_ << "]";
  }

  void add(const std::string& key, std::string value) {
    for (char& letter : value) {
      if (letter < ' ' || letter > '~') letter = ' ';
    }
    begin(key) << std::quoted(value);
  }

  std::string text() const { return members_.str() + "}"; }

 private:
  std::ostream& begin(const std::string& key) {
    return members_ << (members_.tellp() > 0 ? ", " : "{") << std::quoted(key) << ": ";
  }

  std::ostringstream members_;
};

}  // namespace vicinal::perf
