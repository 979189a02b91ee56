#ifndef CEREBRO_REPORTER_PLOT_H_
#define CEREBRO_REPORTER_PLOT_H_

#include <string>
#include <vector>

// Inline SVG. The page's style sheet has the colours. Labels are not escaped.

namespace cerebro::reporter {

inline constexpr int kColours = 6;

struct Point {
  double x;
  double y;
};
using Series = std::vector<Point>;

// One line for each series, over x in seconds.
std::string TimePlot(const std::string& label, const std::vector<Series>& all);

// `marked` is drawn over `others`. x is on a logarithmic scale.
std::string ScatterPlot(const std::string& label, const Series& others,
                        const Series& marked);

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_PLOT_H_
