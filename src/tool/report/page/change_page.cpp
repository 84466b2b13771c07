#include "compare/unequal_work.hpp"
#include "domain/measurement.hpp"
#include "report/change_look.hpp"
#include "report/page/page_parts.hpp"
#include "report/page/pages.hpp"
#include "report/terminal/terminal.hpp"

namespace joules::report {
namespace {

void write_rows(text::JsonWriter& json, const char* key, const std::vector<profile::FunctionChange>& rows) {
  json.key(key).begin_array();
  for (const profile::FunctionChange& row : rows) {
    json.begin_object().key("name").integer(row.name).key("before").number(row.before_joules);
    json.key("after").number(row.after_joules).key("noise").number(row.noise_joules);
    json.key("before_seconds").number(row.before_cpu_seconds);
    json.key("after_seconds").number(row.after_cpu_seconds).key("cause").string(cause_text(row));
    json.key("verdict").string(name_of(row.change)).key("time_share").boolean(row.is_time_share).end();
  }
  json.end();
}

void write_difference(PageData& page, const char* key, const profile::Difference& difference,
                      double before_scale) {
  text::JsonWriter& json = page.json;
  json.key(key).begin_object();
  write_names(json, difference.after.names);
  write_frames(page, difference.after);
  const std::size_t count = difference.frame_changes.size();
  page.add_column("before_microjoules", count,
                  [&](std::size_t i) { return difference.before.frames[i].self.microjoules; });
  page.add_column("after_microjoules", count,
                  [&](std::size_t i) { return difference.after.frames[i].self.microjoules; });
  page.add_column("change", count, [&](std::size_t i) { return difference.frame_changes[i]; });
  page.add_column("colour", count, [&](std::size_t i) { return change_colour_of(difference, i); });
  const auto write_side = [&](const char* name, const profile::Flame& flame, double scale) {
    profile::MillionthsRounder time;
    page.add_column(name, count,
                    [&](std::size_t i) { return time.next(scale * flame.frames[i].self.cpu_seconds); });
  };
  write_side("before_microseconds", difference.before, before_scale);
  write_side("after_microseconds", difference.after, 1);
  write_rows(json, "self", difference.functions);
  write_rows(json, "total", difference.totals);
  json.end();
}

}  // namespace

std::string change_page(const compare::ProfileChange& change) {
  PageData page("change");
  write_summary(page.json, "before", change.before);
  write_summary(page.json, "after", change.after);
  domain::Warnings on_work;
  domain::Warnings others;
  for (const domain::Warning& warning : change.warnings) {
    const bool is_on_work =
        warning.code == compare::unequal_work_code || warning.code == compare::unknown_work_code;
    // The page says for each side whether it is cut short.
    if (warning.code != domain::cut_short_code) (is_on_work ? on_work : others).push_back(warning);
  }
  page.json.key("work_warnings").strings(domain::texts_of(on_work));
  page.json.key("warnings").strings(domain::texts_of(others));
  page.json.key("before_scale").number(change.before_scale);
  page.json.key("colours").strings({change_colours.begin(), change_colours.end()});
  page.json.key("colour_steps").numbers({change_steps.begin(), change_steps.end()});
  write_difference(page, "all", change.all, change.before_scale);
  write_difference(page, "app", change.app, change.before_scale);
  if (change.gpu) write_difference(page, "gpu", *change.gpu, change.before_scale);
  return page.finish_page(command_title(change.after.run),
                          change_text(change, std::array{profile::Scope::app, profile::Scope::all}, true,
                                      plain_row_count, plain_text_width) +
                              domain::warning_lines(change.warnings));
}

}  // namespace joules::report
