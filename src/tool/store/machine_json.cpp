#include "domain/measurement.hpp"
#include "store/result_json.hpp"

namespace joules::store {

std::string calibration_json(const source::CalibrationResult& result, const std::string& path) {
  text::JsonWriter json;
  domain::begin_document(json, "calibrate", result.warnings, result.context);
  json.key("file").string(path);
  json.key("idle_watts").number(result.calibration.curve.front().watts);
  json.key("curve").begin_array();
  for (const domain::CurvePoint& point : result.calibration.curve)
    json.begin_array().number(point.load).number(point.watts).end();
  return json.end().end().take();
}

std::string diagnosis_json(const source::Diagnosis& diagnosis) {
  text::JsonWriter json;
  domain::begin_document(json, "doctor", diagnosis.warnings, domain::context_of(diagnosis.probe));
  json.key("sources").begin_array();
  for (const source::SourceStatus& status : diagnosis.sources) {
    json.begin_object();
    json.key("name").string(status.name);
    json.key("usable").boolean(status.usable);
    json.key("reason").string(status.reason);
    json.key("fix").string(status.fix);
    json.end();
  }
  json.end();
  json.key("sampler").string(diagnosis.sampler.name);
  json.key("sampler_reason").string(diagnosis.sampler.reason);
  json.key("sampler_fix").string(diagnosis.sampler.fix);
  json.key("model");
  domain::write_model(json, diagnosis.model);
  json.key("probe").begin_object();
  domain::write_measurement(json, diagnosis.probe);
  return json.end().end().take();
}

}  // namespace joules::store
