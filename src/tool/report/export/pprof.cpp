// The field numbers are those of pprof's profile.proto.
#include <map>
#include <protozero/pbf_writer.hpp>

#include "report/caption.hpp"
#include "report/export/exports.hpp"
#include "report/gzip.hpp"
#include "text/encoding.hpp"

namespace joules::report {
namespace {

using protozero::pbf_writer;

namespace field {
enum : protozero::pbf_tag_type {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  time_nanos = 9,
  duration_nanos = 10,
  period_type = 11,
  period = 12,
  comment = 13,
  default_sample_type = 14,
};
}  // namespace field

class PprofWriter {
 public:
  PprofWriter(const Result& result, const profile::Flame& flame) : result_(result), flame_(flame) {}

  std::string write(std::span<const ThreadCost> by_thread) {
    string("");
    const bool has_time = result_.profile->sampling.period_ns > 0;
    if (has_time) {
      add_type(field::sample_type, "samples", "count");
      add_type(field::sample_type, "cpu", "nanoseconds");
      add_type(field::period_type, "cpu", "nanoseconds");
      out_.add_int64(field::period, result_.profile->sampling.period_ns);
    }
    add_type(field::sample_type, "energy", "uJ");
    out_.add_int64(field::default_sample_type, string("energy"));
    out_.add_int64(field::comment, string("Energy: " + provenance(result_)));
    out_.add_int64(field::time_nanos, result_.start_unix_ns);
    if (const double seconds = result_.run.measurement.seconds(); seconds > 0)
      out_.add_int64(field::duration_nanos, std::llround(seconds * 1e9));
    for (const profile::Function& function : result_.profile->calls.functions()) {
      if (function.is_application && mappings_.empty()) mapping(function.module);
    }
    std::vector<bool> has_thread(flame_.sites.size());
    for (const ThreadCost& part : by_thread) has_thread[part.site] = true;
    for (std::uint32_t site = 0; site < flame_.sites.size(); ++site) {
      if (!has_thread[site]) add_sample(site, flame_.sites[site].cost, nullptr);
    }
    profile::MillionthsRounder rounder;
    for (const auto& [site, task, cost] : by_thread)
      add_sample(site, {rounder.next(cost.joules), cost.cpu_seconds}, &result_.tasks.threads[task]);
    return gzip(bytes_);
  }

 private:
  std::int64_t string(const std::string& text) {
    const auto [entry, is_new] = strings_.try_emplace(text, strings_.size());
    if (is_new) out_.add_string(field::string_table, text::printable(text));
    return entry->second;
  }

  // The values become fields 1, 2 and so on.
  static std::string message_of(std::initializer_list<std::int64_t> values) {
    std::string bytes;
    pbf_writer message(bytes);
    protozero::pbf_tag_type tag = 0;
    for (const std::int64_t value : values) message.add_int64(++tag, value);
    return bytes;
  }

  void add_type(protozero::pbf_tag_type tag, const char* type, const char* unit) {
    out_.add_message(tag, message_of({string(type), string(unit)}));
  }

  std::int64_t mapping(std::uint32_t module) {
    const auto [entry, is_new] = mappings_.try_emplace(module, mappings_.size() + 1);
    // id, start, limit, offset, file, build id, and that it has functions, files, lines and inlined frames.
    if (is_new) {
      out_.add_message(field::mapping,
                       message_of({entry->second, 0, 0, 0, string(result_.profile->calls.paths()[module]), 0,
                                   1, 1, 1, 1}));
    }
    return entry->second;
  }

  std::int64_t location(std::uint32_t name, profile::SourceLine line) {
    const auto [entry, is_new] = locations_.try_emplace({name, line}, locations_.size() + 1);
    if (!is_new) return entry->second;
    const std::vector<profile::Function>& functions = result_.profile->calls.functions();
    const profile::Function function = name < functions.size() ? functions[name] : profile::Function{};
    if (line.line == 0) line = function.definition;
    const auto [known, is_new_function] = functions_.try_emplace({name, line.file}, functions_.size() + 1);
    // id, name, system name, file and first line. Without a system name pprof leaves the name as it is.
    if (is_new_function) {
      out_.add_message(field::function, message_of({known->second, string(flame_.names[name]), 0,
                                                    string(result_.profile->calls.paths()[line.file]),
                                                    function.definition.line}));
    }
    constexpr protozero::pbf_tag_type line_field = 4;
    std::string message = message_of({entry->second, mapping(function.module)});
    pbf_writer(message).add_message(line_field, message_of({known->second, line.line}));
    out_.add_message(field::location, message);
    return entry->second;
  }

  // Ids are strings too, since pprof would scale a number as if it were a size.
  std::vector<std::string> labels_of(const profile::Thread& thread) {
    const profile::Process& process = result_.tasks.processes[thread.process];
    std::vector<std::string> labels = {message_of({string("process"), string(process.name)}),
                                       message_of({string("thread"), string(thread.name)})};
    for (const auto& [key, id] : {std::pair("pid", process.pid), std::pair("tid", thread.tid)}) {
      if (id != 0) labels.push_back(message_of({string(key), string(std::to_string(id))}));
    }
    return labels;
  }

  void add_sample(std::uint32_t site, const profile::WholeCost& cost, const profile::Thread* thread) {
    const std::uint32_t leaf = flame_.sites[site].frame;
    if (leaf == 0) return;
    std::vector<std::int64_t> leaf_first;
    for (const profile::PlacedFrame& frame : view_.frames_of_site(site))
      leaf_first.push_back(location(frame.function, frame.line));
    if (leaf_first.empty()) leaf_first.push_back(location(flame_.frames[leaf].name, {}));
    std::vector<std::int64_t> values;
    if (result_.profile->sampling.period_ns > 0)
      values = {sample_count(*result_.profile, cost.cpu_seconds), std::llround(cost.cpu_seconds * 1e9)};
    values.push_back(cost.microjoules);
    const std::vector<std::string> labels =
        thread != nullptr ? labels_of(*thread) : std::vector<std::string>{};
    pbf_writer sample(out_, field::sample);
    sample.add_packed_int64(1, leaf_first.begin(), leaf_first.end());
    sample.add_packed_int64(2, values.begin(), values.end());
    for (const std::string& label : labels) sample.add_message(3, label);
  }

  const Result& result_;
  const profile::Flame& flame_;
  profile::View view_{*result_.profile, flame_.scope};
  std::string bytes_;
  pbf_writer out_{bytes_};
  std::map<std::string, std::int64_t> strings_;
  std::map<std::uint32_t, std::int64_t> mappings_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t> functions_;
  std::map<std::pair<std::uint32_t, profile::SourceLine>, std::int64_t> locations_;
};

}  // namespace

std::string pprof(const Result& result, const profile::Flame& flame, std::span<const ThreadCost> by_thread) {
  return PprofWriter(result, flame).write(by_thread);
}

}  // namespace joules::report
