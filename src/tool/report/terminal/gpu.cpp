#include "profile/view.hpp"
#include "report/terminal/names.hpp"
#include "report/terminal/terminal.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

constexpr std::size_t kernel_numbers_width = 64;
constexpr std::size_t launcher_numbers_width = 44;

// The rows that are no kernel's are always shown, after the kernels.
std::string kernel_table(const profile::GpuProfile& gpu, std::size_t row_count, std::size_t columns) {
  std::vector<profile::GpuRow> rows = gpu.rows();
  const auto others = std::stable_partition(rows.begin(), rows.end(),
                                            [](const profile::GpuRow& row) { return row.is_kernel; });
  if (const auto kernel_count = static_cast<std::size_t>(others - rows.begin()); kernel_count > row_count) {
    profile::GpuRow rest{{NAN}, "(" + std::to_string(kernel_count - row_count) + " more)", 0, 0};
    const auto first_left_out = rows.begin() + static_cast<std::ptrdiff_t>(row_count);
    for (const profile::GpuRow& row : std::span(first_left_out, others)) {
      rest.launches += row.launches;
      rest.seconds += row.seconds;
      rest.joules += row.joules;
    }
    rows.insert(rows.erase(first_left_out, others), rest);
  }
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const profile::GpuRow& row : rows) names.push_back(row.name);
  names = fit_names(names, room_beside(columns, kernel_numbers_width));
  text::Table table("rrrrrrl");
  table.add_row({"energy", "±", "share", "launches", "GPU time", "mean", "kernel"});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const profile::GpuRow& row = rows[i];
    const bool has_power = !std::isnan(row.seconds + row.margin_joules);
    table.add_row(
        {text::joules(row.joules),
         std::isnan(row.margin_joules) ? "" : margin_text(row.margin_joules, row.joules),
         text::percent(row.joules / gpu.joules()), row.launches > 0 ? std::to_string(row.launches) : "",
         std::isnan(row.seconds) ? "" : text::seconds(row.seconds),
         has_power ? power_text(row.joules / row.seconds, row.power, text::usual_digits) : "", names[i]});
  }
  return table.render("  ");
}

std::string launcher_table(const profile::GpuProfile& gpu, std::size_t row_count, std::size_t columns) {
  std::vector<profile::FunctionCost> rows = profile::View(gpu.kernels, profile::Scope::app).functions();
  std::erase_if(rows, [](const profile::FunctionCost& row) { return !(row.self.joules > 0); });
  rows.resize(std::min(rows.size(), row_count));
  if (rows.empty()) return "";
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const profile::FunctionCost& row : rows) names.push_back(gpu.kernels.calls.label_of(row.function));
  names = fit_names(names, room_beside(columns, launcher_numbers_width));
  text::Table table("rrrrl");
  table.add_row({"energy", "±", "share", "GPU time", "function"});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const profile::Cost& cost = rows[i].self;
    table.add_row({text::joules(cost.joules), margin_text(rows[i].margin_joules, cost.joules),
                   text::percent(cost.joules / gpu.joules()), text::seconds(cost.cpu_seconds), names[i]});
  }
  return "\nThe application's functions that launched them\n" + table.render("  ");
}

}  // namespace

std::string gpu_text(const Result& result, std::size_t row_count, std::size_t columns) {
  const profile::GpuProfile& gpu = result.gpu.value();
  if (gpu.rows().empty()) return "GPU kernels: none\n";
  return "GPU kernels (" + gpu_provenance(result) + ")\n" + kernel_table(gpu, row_count, columns) +
         launcher_table(gpu, row_count, columns);
}

}  // namespace joules::report
