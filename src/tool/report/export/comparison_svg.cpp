// The figure of a paper: every run of the main metric, in a panel for each group.
#include "compare/metric_sample.hpp"
#include "compare/ratio_interval.hpp"
#include "report/export/exports.hpp"
#include "report/export/svg_shapes.hpp"
#include "text/encoding.hpp"

namespace joules::report {
namespace {

constexpr double figure_px = 720;
constexpr double edge_px = 12;
constexpr double strip_px = 34;
constexpr double notes_px = 190;
constexpr double letter_px = 6.8;
constexpr std::size_t longest_label = 32;
constexpr const char* dot_colour = "#1f5fa8";
constexpr const char* box_colour = "#cfdff2";
constexpr const char* faint_ink = "#596070";

/// It starts and ends on a round number.
struct Axis {
  double low = 0;
  double step = 1;
  int step_count = 1;
};

Axis axis_for(double least, double most) {
  const double span = std::max({most - least, 0.02 * std::abs(most), 1e-12});
  const double decade = std::pow(10, std::floor(std::log10(span / 5)));
  double step = 10 * decade;
  for (const double factor : {5, 2, 1}) {
    if (factor * decade >= span / 5) step = factor * decade;
  }
  const double first = std::floor((least + most - span) / 2 / step);
  return {first * step, step,
          std::max(1, static_cast<int>(std::ceil((least + most + span) / 2 / step) - first))};
}

class RunsFigure {
 public:
  RunsFigure(const compare::Comparison& comparison, const DisplayUnits& units)
      : comparison_(comparison), units_(units) {
    std::size_t longest = 0;
    for (const std::string& variant : comparison.study.variants)
      longest = std::max(longest, text::count_characters(label_of(variant)));
    left_px_ = edge_px + letter_px * static_cast<double>(longest) + 16;
  }

  std::string draw() {
    for (const compare::Group& group : comparison_.study.groups) add_panel(group);
    body_ +=
        svg::label(edge_px, y_ + 12,
                   "A dot is a run, the first at the top; a hollow one failed. A box spans the quartiles, "
                   "and its bar is the median.",
                   faint_ink, R"( font-size="11")") +
        svg::label(edge_px, y_ + 26,
                   "On the right is the ratio of the means, with its 95 % interval and the verdict.",
                   faint_ink, R"( font-size="11")");
    return svg::document(figure_px, y_ + 36, "Helvetica, Arial, sans-serif", body_);
  }

 private:
  static std::string label_of(const std::string& variant) {
    std::string name = text::printable(variant);
    if (text::count_characters(name) <= longest_label) return name;
    // Commands and paths mostly differ at their ends.
    std::size_t start = name.size() - (longest_label - 1);
    while ((static_cast<unsigned char>(name[start]) & 0xC0U) == 0x80U) ++start;
    return "…" + name.substr(start);
  }

  double x_of(double value) const {
    return left_px_ + (figure_px - notes_px - left_px_) * (value / unit_.size - axis_.low) /
                          (axis_.step * axis_.step_count);
  }

  void add_panel(const compare::Group& group) {
    const compare::Metric metric = comparison_.main_metric;
    std::vector<compare::MetricSample> samples;
    std::vector<double> all;
    Quality quality = Quality::measured;
    for (const std::size_t series : group.members) {
      samples.push_back(
          compare::sample_metric(comparison_.trial.series[series], metric, comparison_.per_work));
      for (const double value : samples.back().valid_values()) all.push_back(value);
      quality = std::max(quality, samples.back().quality);
    }
    if (all.empty()) return;
    const compare::Summary whole = compare::summarise(all);
    unit_ = unit_for(metric, whole.median, units_);
    axis_ = axis_for(whole.min / unit_.size, whole.max / unit_.size);
    if (const std::string title = comparison_.study.title_of(group); !title.empty()) {
      body_ += svg::label(edge_px, y_ + 12, text::shorten(text::printable(title), 90), svg::dark_ink,
                          R"( font-weight="bold")");
      y_ += 18;
    }
    const double bottom = y_ + strip_px * static_cast<double>(samples.size());
    add_axis(bottom, metric_title(comparison_, metric) + " (" + unit_.symbol +
                         (quality == Quality::measured ? "" : ", " + std::string(to_string(quality))) + ")");
    for (std::size_t index = 0; index < samples.size(); ++index, y_ += strip_px) {
      add_strip(group.members[index], samples[index]);
      add_note(group.members[index], index == 0);
    }
    y_ = bottom + 42;
  }

  void add_axis(double bottom, const std::string& title) {
    const int decimals = std::clamp(-static_cast<int>(std::floor(std::log10(axis_.step) + 1e-9)), 0, 15);
    for (int tick = 0; tick <= axis_.step_count; ++tick) {
      const double value = axis_.low + tick * axis_.step;
      const double x = x_of(value * unit_.size);
      body_ +=
          svg::rectangle(x - 0.5, y_, 1, bottom - y_, svg::grey) +
          svg::label(x, bottom + 13, text::fixed(value, decimals), faint_ink, R"( text-anchor="middle")");
    }
    body_ += svg::label((left_px_ + figure_px - notes_px) / 2, bottom + 28, title, svg::dark_ink,
                        R"( text-anchor="middle")") +
             "\n";
  }

  void add_strip(std::size_t series, const compare::MetricSample& sample) {
    body_ += svg::label(edge_px, y_ + 21, label_of(comparison_.study.variants[series]), svg::dark_ink);
    const compare::Summary summary = compare::summarise(sample.valid_values());
    if (summary.count == 0) return;
    const double box_x = x_of(summary.lower_quartile);
    body_ += svg::rectangle(box_x, y_ + 4, x_of(summary.upper_quartile) - box_x, strip_px - 8, box_colour) +
             svg::rectangle(x_of(summary.median) - 0.75, y_ + 2, 1.5, strip_px - 4, svg::dark_ink) + "\n";
    const std::vector<profile::Run>& runs = comparison_.trial.series[series].runs;
    for (std::size_t run = 0; run < runs.size(); ++run) {
      if (std::isnan(sample.values[run])) continue;
      const double depth = (static_cast<double>(run) + 0.5) / static_cast<double>(runs.size());
      body_ += "<circle cx=\"" + svg::px(x_of(sample.values[run])) + "\" cy=\"" +
               svg::px(y_ + 6 + (strip_px - 12) * depth) + R"(" r="2" fill-opacity="0.7" fill=")" +
               (runs[run].has_failed() ? "none" : dot_colour) + "\" stroke=\"" + dot_colour + "\"/>\n";
    }
  }

  void add_note(std::size_t series, bool is_reference) {
    const double x = figure_px - notes_px + 24;
    const compare::Contrast* contrast = comparison_.find(series, comparison_.main_metric);
    if (contrast == nullptr) {
      body_ += svg::label(x, y_ + 21, is_reference ? "reference" : "not comparable", faint_ink);
      return;
    }
    body_ += svg::label(x, y_ + 15, ratio_text(contrast->ratio) + " (" + interval_text(*contrast) + ")",
                        svg::dark_ink) +
             svg::label(x, y_ + 28, name_of(contrast->verdict), faint_ink) + "\n";
  }

  const compare::Comparison& comparison_;
  const DisplayUnits& units_;
  double left_px_ = 0;
  double y_ = edge_px;
  /// Those of the panel that is being drawn.
  Unit unit_;
  Axis axis_;
  std::string body_;
};

}  // namespace

std::string comparison_svg(const compare::Comparison& comparison, const DisplayUnits& units) {
  return RunsFigure(comparison, units).draw();
}

}  // namespace joules::report
