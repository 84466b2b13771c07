#include "report/terminal/calibration.hpp"

#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::format {

std::string calibration_text(const source::Calibration& calibration) {
  text::Table table("rr");
  table.add_row({"load", "CPU + DRAM"});
  for (const source::CurvePoint& point : calibration.curve)
    table.add_row({text::percent(point.load), text::watts(point.watts)});
  return table.render("  ");
}

std::string calibration_json(const experiment::CalibrationResult& result, const std::string& path) {
  text::JsonWriter json;
  meter::begin_document(json, "calibrate", result.warnings, result.context);
  json.key("file").string(path);
  json.key("idle_watts").number(result.calibration.curve.front().watts);
  json.key("curve").begin_array();
  for (const source::CurvePoint& point : result.calibration.curve)
    json.begin_array().number(point.load).number(point.watts).end();
  return json.end().end().take();
}

}  // namespace joules::format
