// Writes metrics in Prometheus's text format.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace brainyard {

// NAME="TEXT", for any text.
inline std::string metric_label(std::string_view name, std::string_view text) {
  std::string label = fmt::format("{}=\"", name);
  for (const char letter : text) {
    if (letter == '\\' || letter == '"' || letter == '\n') label += '\\';
    label += letter == '\n' ? 'n' : letter;
  }
  return label + '"';
}

class MetricsPage {
 public:
  void family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    text += fmt::format("# HELP brainyard_{0} {1}\n# TYPE brainyard_{0} {2}\n", name, help, type);
  }
  // `ending` is a suffix of the name, labels, or both.
  void sample(std::string_view ending, double value) {
    text += fmt::format("brainyard_{}{} {}\n", name_, ending, value);
  }
  void sample(std::string_view label, std::string_view key, double value) {
    sample("{" + metric_label(label, key) + "}", value);
  }
  void counter(std::string_view name, std::string_view help, double value) {
    family(name, "counter", help);
    sample("", value);
  }
  void gauge(std::string_view name, std::string_view help, double value) {
    family(name, "gauge", help);
    sample("", value);
  }

  std::string text;

 private:
  std::string_view name_;
};

}  // namespace brainyard
