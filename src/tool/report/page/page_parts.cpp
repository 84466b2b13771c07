#include "report/page/page_parts.hpp"

#include "domain/measurement.hpp"
#include "os/system.hpp"
#include "report/terminal/names.hpp"
#include "store/run_json.hpp"
#include "text/encoding.hpp"

namespace joules::report {

void write_summary(text::JsonWriter& json, std::string_view key, const Result& result) {
  domain::begin_document(json.key(key), "run", result.run.warnings, result.run.context());
  store::write_run(json, result.run);
  json.key("subject").string(subject_of(result.run));
  json.key("provenance").string(provenance(result));
  json.key("digits").integer(digits_of(result.run));
  json.key("likely_range")
      .string(domain::likely_range_text(result.run.measurement, result.run.measurement.joules()));
  const profile::Sampling sampling = result.profile ? result.profile->sampling : profile::Sampling{};
  json.key("was_killed").boolean(result.run.was_killed);
  json.key("was_machine_busy").boolean(result.run.was_machine_busy());
  json.key("is_baseline_noisy").boolean(result.run.baseline && result.run.baseline->noisy);
  for (const domain::Warning& warning : result.run.warnings) {
    if (warning.code == domain::cut_short_code) json.key("cut_short").string(warning.text);
  }
  json.key("sample_seconds").number(os::to_seconds(sampling.period_ns));
  json.key("sampler").string(sampling.sampler);
  json.key("samples").integer(static_cast<std::int64_t>(sampling.total));
  json.key("filters").strings(result.profile ? result.profile->filters : std::vector<std::string>{}).end();
}

void write_names(text::JsonWriter& json, const std::vector<std::string>& names) {
  json.key("names").begin_array();
  for (const std::string& name : names) json.string(text::printable(name));
  json.end().key("labels").strings(fit_names(names, label_characters));
}

void write_frames(PageData& page, const profile::Flame& flame) {
  const std::vector<profile::Frame>& frames = flame.frames;
  page.add_column("parent_distance", frames.size(), [&](std::size_t i) { return i - frames[i].parent; });
  page.add_column("name", frames.size(), [&](std::size_t i) { return frames[i].name; });
}

}  // namespace joules::report
