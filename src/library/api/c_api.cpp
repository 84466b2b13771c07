#include <array>
#include <cmath>
#include <cstring>

#include "api/c_status.hpp"
#include "joules/bench.hpp"
#include "joules/joules.h"
#include "joules/joules.hpp"

struct joules_meter {
  joules::Meter meter;
};

struct joules_measurement {
  joules::Measurement value;
};

struct joules_bench {
  joules::BenchResult result;
  joules_measurement measurement;
};

namespace {

using joules::api::c_call;

thread_local std::array<char, 1024> last_error{};

static_assert(static_cast<int>(joules::Quality::unavailable) == JOULES_QUALITY_UNAVAILABLE);

joules::Options options_from_c(unsigned flags, void (*sync)(void*), void* user_data) {
  joules::Options options{.require_measured = (flags & JOULES_REQUIRE_MEASURED) != 0};
  if (sync != nullptr) options.sync = [sync, user_data] { sync(user_data); };
  return options;
}

const joules::Domain* domain_at(const joules_measurement* measurement, size_t index) {
  return index < joules_measurement_domain_count(measurement) ? &measurement->value.domains()[index]
                                                              : nullptr;
}

}  // namespace

joules_status joules::api::c_failure(joules_status status, const char* message) noexcept {
  std::strncpy(last_error.data(), message, last_error.size() - 1);
  return status;
}

const char* joules_last_error(void) { return last_error.data(); }

const char* joules_quality_name(joules_quality quality) {
  return to_string(static_cast<joules::Quality>(quality));
}

joules_status joules_meter_create(joules_meter** meter) {
  return joules_meter_create_with(meter, 0, nullptr, nullptr);
}

joules_status joules_meter_create_with(joules_meter** meter, unsigned flags, void (*sync)(void*),
                                       void* user_data) {
  if (meter != nullptr) *meter = nullptr;
  return c_call(meter != nullptr && flags <= JOULES_REQUIRE_MEASURED,
                [&] { *meter = new joules_meter{joules::Meter(options_from_c(flags, sync, user_data))}; });
}

void joules_meter_destroy(joules_meter* meter) { delete meter; }

joules_status joules_meter_start(joules_meter* meter) {
  return c_call(meter != nullptr, [&] { meter->meter.start(); });
}

joules_status joules_meter_stop(joules_meter* meter) {
  return c_call(meter != nullptr, [&] { meter->meter.stop(); });
}

joules_status joules_meter_result(const joules_meter* meter, joules_measurement** measurement) {
  if (measurement != nullptr) *measurement = nullptr;
  return c_call(meter != nullptr && measurement != nullptr,
                [&] { *measurement = new joules_measurement{meter->meter.result()}; });
}

void joules_measurement_destroy(joules_measurement* measurement) { delete measurement; }

double joules_measurement_joules(const joules_measurement* measurement) {
  return measurement != nullptr ? measurement->value.joules() : NAN;
}

double joules_measurement_seconds(const joules_measurement* measurement) {
  return measurement != nullptr ? measurement->value.seconds() : NAN;
}

double joules_measurement_watts(const joules_measurement* measurement) {
  return measurement != nullptr ? measurement->value.watts() : NAN;
}

joules_quality joules_measurement_quality(const joules_measurement* measurement) {
  return measurement != nullptr ? static_cast<joules_quality>(measurement->value.quality())
                                : JOULES_QUALITY_UNAVAILABLE;
}

size_t joules_measurement_warning_count(const joules_measurement* measurement) {
  return measurement != nullptr ? measurement->value.warnings().size() : 0;
}

const char* joules_measurement_warning(const joules_measurement* measurement, size_t index) {
  return index < joules_measurement_warning_count(measurement) ? measurement->value.warnings()[index].c_str()
                                                               : nullptr;
}

joules_status joules_measurement_save(const joules_measurement* measurement, const char* path) {
  return c_call(measurement != nullptr && path != nullptr, [&] { measurement->value.save(path); });
}

size_t joules_measurement_domain_count(const joules_measurement* measurement) {
  return measurement != nullptr ? measurement->value.domains().size() : 0;
}

const char* joules_domain_name(const joules_measurement* measurement, size_t index) {
  const joules::Domain* domain = domain_at(measurement, index);
  return domain != nullptr ? domain->name().c_str() : nullptr;
}

const char* joules_domain_kind(const joules_measurement* measurement, size_t index) {
  const joules::Domain* domain = domain_at(measurement, index);
  return domain != nullptr ? to_string(domain->kind()) : nullptr;
}

double joules_domain_joules(const joules_measurement* measurement, size_t index) {
  const joules::Domain* domain = domain_at(measurement, index);
  return domain != nullptr ? domain->joules() : NAN;
}

joules_quality joules_domain_quality(const joules_measurement* measurement, size_t index) {
  const joules::Domain* domain = domain_at(measurement, index);
  return domain != nullptr ? static_cast<joules_quality>(domain->quality()) : JOULES_QUALITY_UNAVAILABLE;
}

const char* joules_domain_reason(const joules_measurement* measurement, size_t index) {
  const joules::Domain* domain = domain_at(measurement, index);
  return domain != nullptr ? domain->reason().c_str() : nullptr;
}

const char* joules_domain_source(const joules_measurement* measurement, size_t index) {
  const joules::Domain* domain = domain_at(measurement, index);
  return domain != nullptr ? domain->source().c_str() : nullptr;
}

int joules_domain_in_total(const joules_measurement* measurement, size_t index) {
  const joules::Domain* domain = domain_at(measurement, index);
  return domain != nullptr && domain->in_total() ? 1 : 0;
}

double joules_domain_resolution_seconds(const joules_measurement* measurement, size_t index) {
  const joules::Domain* domain = domain_at(measurement, index);
  return domain != nullptr ? domain->resolution_seconds() : NAN;
}

joules_status joules_bench_run(joules_bench** bench, void (*repeat)(unsigned long long, void*),
                               unsigned flags, void (*sync)(void*), void* user_data) {
  if (bench != nullptr) *bench = nullptr;
  return c_call(bench != nullptr && repeat != nullptr && flags <= JOULES_REQUIRE_MEASURED, [&] {
    const joules::BenchResult result = joules::bench_batches(
        [&](std::uint64_t count) { repeat(count, user_data); }, options_from_c(flags, sync, user_data));
    *bench = new joules_bench{result, {result.measurement()}};
  });
}

void joules_bench_destroy(joules_bench* bench) { delete bench; }

double joules_bench_joules_per_call(const joules_bench* bench) {
  return bench != nullptr ? bench->result.joules_per_call() : NAN;
}

double joules_bench_seconds_per_call(const joules_bench* bench) {
  return bench != nullptr ? bench->result.seconds_per_call() : NAN;
}

double joules_bench_interval_low(const joules_bench* bench) {
  return bench != nullptr ? bench->result.interval().low : NAN;
}

double joules_bench_interval_high(const joules_bench* bench) {
  return bench != nullptr ? bench->result.interval().high : NAN;
}

double joules_bench_idle_watts(const joules_bench* bench) {
  return bench != nullptr ? bench->result.idle_watts() : NAN;
}

const joules_measurement* joules_bench_measurement(const joules_bench* bench) {
  return bench != nullptr ? &bench->measurement : nullptr;
}
