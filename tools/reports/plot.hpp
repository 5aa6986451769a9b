// Line plots as inline SVG, which the page's style sheet colours.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace brainyard::swarm {

// Safe between tags and in a quoted attribute, and valid UTF-8.
std::string html_text(std::string_view text);

struct PlotPoint {
  double x = 0;
  std::optional<double> y;  // None leaves a gap.
};

struct PlotLine {
  std::string name;
  std::string colour;  // A class of the style sheet.
  std::vector<PlotPoint> points;
  bool filled = false;
};

struct AxisMark {
  double at = 0;
  std::string label;
};

struct Plot {
  std::string title;
  std::string note;
  std::string unit;  // Of y.
  bool wide = true;
  bool logarithmic = false;
  double x_end = 1;
  std::vector<AxisMark> x_marks;
  std::vector<std::string> point_labels;  // For each point of the lines, what its x is called on hovering.
  std::vector<PlotLine> lines;
};

// The panels are drawn under it, two abreast and each under its title, and share its legend.
std::string draw_plot(const Plot& plot, const std::vector<Plot>& panels = {});

}  // namespace brainyard::swarm
