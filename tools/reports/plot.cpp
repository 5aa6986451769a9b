#include "tools/reports/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/log/log.hpp"
#include "core/value/text.hpp"
#include "tools/reports/verdict.hpp"

namespace brainyard::swarm {
namespace {

std::string axis_label(double value) {
  if (value >= 1e6) return fmt::format("{:g}M", value / 1e6);
  return value >= 1e4 ? fmt::format("{:g}k", value / 1e3) : fmt::format("{:g}", value);
}

class PlotDrawing {
 public:
  explicit PlotDrawing(const Plot& plot)
      : plot_(plot), width_(plot.wide ? 1040 : 496), height_(plot.wide ? 270 : 200) {
    double least = 1e300, most = 0;
    for (const PlotLine& line : plot.lines) {
      for (const PlotPoint& point : line.points) {
        least = std::min(least, point.y.value_or(least));
        most = std::max(most, point.y.value_or(most));
      }
    }
    plot.logarithmic ? mark_decades(std::min(least, most), most) : mark_steps(most);
  }

  double width() const { return width_; }
  double height() const { return height_; }

  std::string shapes() const {
    std::string svg;
    for (const double mark : y_marks_) {
      svg += fmt::format(
          R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text class="y" x="{3}" y="{1:.1f}">{4}</text>)", kLeft,
          y_of(mark), width_ - kRight, kLeft - 8, axis_label(mark));
    }
    for (const AxisMark& mark : plot_.x_marks) {
      svg += fmt::format(
          R"(<path class="grid" d="M{0:.1f} {1}v5"/><text class="x" x="{0:.1f}" y="{2}">{3}</text>)",
          x_of(mark.at), height_ - kBottom, height_ - 6, html_text(mark.label));
    }
    for (const PlotLine& line : plot_.lines) svg += path_of(line);
    for (std::size_t index = 0; index < plot_.point_labels.size(); ++index) svg += hover_strip(index);
    return svg;
  }

 private:
  static constexpr double kLeft = 48, kRight = 24, kTop = 10, kBottom = 26;

  void mark_decades(double least, double most) {
    const int first = static_cast<int>(std::floor(std::log10(std::max(least, 0.01))));
    const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log10(std::max(most, 0.01)))));
    for (int power = first; power <= last; ++power) y_marks_.push_back(std::pow(10, power));
  }

  void mark_steps(double most) {
    double step = 1;
    for (int turn = 0; step * 5 < most; ++turn) step *= turn % 3 == 1 ? 2.5 : 2;
    for (int index = 0; index < 2 || y_marks_.back() < most; ++index) y_marks_.push_back(index * step);
  }

  double x_of(double x) const { return kLeft + (width_ - kLeft - kRight) * x / plot_.x_end; }

  double y_of(double y) const {
    const double low = y_marks_.front(), high = y_marks_.back();
    const double share =
        plot_.logarithmic ? std::log(std::max(y, low) / low) / std::log(high / low) : y / high;
    return height_ - kBottom - (height_ - kTop - kBottom) * share;
  }

  // Each stretch starts with a step of no length, so that a lone point shows as a dot.
  std::string path_of(const PlotLine& line) const {
    std::string steps;
    bool joined = false;
    for (const PlotPoint& point : line.points) {
      if (point.y)
        steps += fmt::format("{}{:.1f} {:.1f}{}", joined ? 'L' : 'M', x_of(point.x), y_of(*point.y),
                             joined ? "" : "h0");
      joined = point.y.has_value();
    }
    if (steps.empty()) return "";
    std::string svg = fmt::format(R"(<path class="line {}" d="{}"/>)", line.colour, steps);
    if (line.filled) {
      svg += fmt::format(R"(<path class="area {}" d="{}V{}H{:.1f}z"/>)", line.colour, steps,
                         height_ - kBottom, x_of(line.points.front().x));
    }
    return svg;
  }

  std::string hover_strip(std::size_t index) const {
    std::string text = html_text(plot_.point_labels[index]);
    double x = 0;
    for (const PlotLine& line : plot_.lines) {
      const PlotPoint& point = line.points[index];
      x = point.x;
      if (!point.y) continue;
      const bool whole = *point.y == std::floor(*point.y);
      text += fmt::format("\n{}: {} {}", html_text(line.name),
                          whole ? fmt::format("{:.0f}", *point.y) : short_number(*point.y), plot_.unit);
    }
    const double strip = (width_ - kLeft - kRight) / static_cast<double>(plot_.point_labels.size());
    return fmt::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}"><title>{}</title></rect>)",
                       x_of(x) - strip / 2, kTop, strip, height_ - kTop - kBottom, text);
  }

  const Plot& plot_;
  double width_;
  double height_;
  std::vector<double> y_marks_;
};

std::string svg_of(const Plot& plot, const std::vector<Plot>& panels) {
  constexpr double kTitleHeight = 30;
  const PlotDrawing whole(plot);
  std::string shapes = whole.shapes();
  double top = 0, bottom = whole.height();
  for (std::size_t index = 0; index < panels.size(); ++index) {
    const PlotDrawing panel(panels[index]);
    if (index % 2 == 0) top = bottom + kTitleHeight;
    bottom = top + panel.height();
    shapes +=
        fmt::format(R"svg(<g transform="translate({} {})"><text class="panel" y="-4">{}</text>{}</g>)svg",
                    index % 2 == 0 ? 0 : whole.width() - panel.width(), top, html_text(panels[index].title),
                    panel.shapes());
  }
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)", whole.width(), bottom,
                     html_text(plot.title), shapes);
}

}  // namespace

std::string html_text(std::string_view text) {
  std::string safe;
  for (const char letter : repaired_utf8(printable(text))) {
    if (std::string_view("<>&\"'").find(letter) != std::string_view::npos) {
      safe += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      safe += letter;
    }
  }
  return safe;
}

std::string draw_plot(const Plot& plot, const std::vector<Plot>& panels) {
  std::string legend;
  for (const PlotLine& line : plot.lines)
    legend += fmt::format(R"(<li class="{}">{}</li>)", line.colour, html_text(line.name));
  return fmt::format(
             R"(<figure class="{}"><figcaption><h2>{}</h2><p>{}</p><ul>{}</ul></figcaption>{}</figure>)",
             plot.wide ? "wide" : "half", html_text(plot.title), html_text(plot.note),
             plot.lines.size() > 1 ? legend : "", svg_of(plot, panels)) +
         "\n";
}

}  // namespace brainyard::swarm
