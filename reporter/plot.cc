#include "reporter/plot.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"

namespace cerebro::reporter {
namespace {

using absl::StrAppendFormat;

constexpr double kWidth = 360;
constexpr double kLeft = 42;
constexpr double kRight = 24;  // Half of a label such as "0.005 s".
constexpr double kTop = 8;
constexpr double kBottom = 22;
constexpr size_t kMaxLinePoints = 400;

// 1, 2 or 5 times a power of ten, so that about four steps reach `most`.
double RoundStep(double most) {
  const double power = std::pow(10, std::floor(std::log10(most / 4.5)));
  for (double factor : {1, 2, 5}) {
    if (factor * power * 4.5 >= most) return factor * power;
  }
  return 10 * power;
}

std::string Short(double value) {
  if (value >= 1e6) return absl::StrFormat("%gM", value / 1e6);
  if (value >= 1e3) return absl::StrFormat("%gk", value / 1e3);
  return absl::StrFormat("%g", value);
}

// Draws the frame, with y from 0, and places points in it.
class Canvas {
 public:
  Canvas(const std::string& label, double height, Point most)
      : height_(height), most_x_(most.x) {
    StrAppendFormat(&svg_,
                    R"(<svg viewBox="0 0 %g %g" role="img" aria-label="%s">)",
                    kWidth, height, label);
    const double step = RoundStep(std::max(most.y, 4.0));
    const int steps = std::max(1.0, std::ceil(most.y / step));
    most_y_ = steps * step;
    for (int i = 0; i <= steps; ++i) {
      StrAppendFormat(&svg_,
                      R"(<path class="grid" d="M%g %.1fH%g"/>)"
                      R"(<text x="%g" y="%.1f" text-anchor="end">%s</text>)",
                      kLeft, Y(i * step), kWidth - kRight, kLeft - 6,
                      Y(i * step) + 4, Short(i * step));
    }
  }

  double X(double x) const {
    return kLeft + std::max(0.0, x) / most_x_ * (kWidth - kLeft - kRight);
  }
  double Y(double y) const {
    return height_ - kBottom -
           std::max(0.0, y) / most_y_ * (height_ - kBottom - kTop);
  }

  void LabelX(double x, const std::string& text) {
    StrAppendFormat(&svg_,
                    R"(<text x="%.1f" y="%g" text-anchor="middle">%s</text>)",
                    X(x), height_ - 6, text);
  }

  void AddDot(Point point, const std::string& style, double radius) {
    StrAppendFormat(&svg_, R"(<circle class="%s" cx="%.0f" cy="%.0f" r="%g"/>)",
                    style, X(point.x), Y(point.y), radius);
  }

  void AddLine(const Series& series, const std::string& style) {
    StrAppendFormat(&svg_, R"(<polyline class="%s" points=")", style);
    const size_t stride = series.size() / kMaxLinePoints + 1;
    for (size_t i = 0; i < series.size(); ++i) {
      if (i % stride != 0 && i + 1 != series.size()) continue;
      StrAppendFormat(&svg_, "%.1f,%.1f ", X(series[i].x), Y(series[i].y));
    }
    svg_ += "\"/>";
  }

  std::string Finish() const { return svg_ + "</svg>"; }

 private:
  const double height_;
  const double most_x_;
  double most_y_;
  std::string svg_;
};

void Widen(Point& most, const Series& series) {
  for (const Point& point : series) {
    most = {std::max(most.x, point.x), std::max(most.y, point.y)};
  }
}

}  // namespace

std::string TimePlot(const std::string& label, const std::vector<Series>& all) {
  Point most = {0.01, 0};
  for (const Series& series : all) Widen(most, series);
  Canvas canvas(label, 190, most);
  const auto [unit, suffix] = most.x > 4 * 3600 ? std::pair(3600, "h")
                              : most.x > 240    ? std::pair(60, "min")
                                                : std::pair(1, "s");
  const double step = RoundStep(most.x / unit);
  for (int i = 0; i * step * unit <= most.x; ++i) {
    canvas.LabelX(i * step * unit, absl::StrFormat("%g %s", i * step, suffix));
  }
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].empty()) continue;
    const std::string style = absl::StrFormat("c%d", i % kColours);
    canvas.AddLine(all[i], style);
    canvas.AddDot(all[i].back(), style, 2.5);
  }
  return canvas.Finish();
}

std::string ScatterPlot(const std::string& label, const Series& others,
                        const Series& marked) {
  Point most = {10, 0};
  Widen(most, others);
  Widen(most, marked);
  most.x = std::log10(most.x);
  Canvas canvas(label, 320, most);
  for (int i = 0; i <= most.x; ++i) canvas.LabelX(i, Short(std::pow(10, i)));
  for (const Series* series : {&others, &marked}) {
    // Dots that would hide each other are drawn once.
    std::set<std::pair<int, int>> taken;
    for (Point point : *series) {
      point.x = std::log10(std::max(1.0, point.x));
      if (taken.emplace(canvas.X(point.x) / 2, canvas.Y(point.y) / 2).second) {
        canvas.AddDot(point, series == &marked ? "c0 dot" : "rest", 2);
      }
    }
  }
  return canvas.Finish();
}

}  // namespace cerebro::reporter
