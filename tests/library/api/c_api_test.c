#include <joules/joules.h>
#include <math.h>
#include <string.h>

#include "c_check.h"

static void count_call(void* calls) { ++*(int*)calls; }

static const char* check_measurement(const joules_measurement* result, const char* json_path) {
  CHECK(joules_measurement_quality(result) == JOULES_QUALITY_MEASURED);
  CHECK(joules_measurement_watts(result) ==
        joules_measurement_joules(result) / joules_measurement_seconds(result));
  CHECK(joules_measurement_warning_count(result) == 1);
  CHECK(strstr(joules_measurement_warning(result, 0), "stop()") != NULL);
  CHECK(joules_measurement_domain_count(result) == 1);
  CHECK(strcmp(joules_domain_name(result, 0), "package-0") == 0);
  CHECK(strcmp(joules_domain_kind(result, 0), "package") == 0);
  CHECK(strcmp(joules_domain_source(result, 0), "powercap") == 0);
  CHECK(strcmp(joules_quality_name(joules_domain_quality(result, 0)), "measured") == 0);
  CHECK(joules_domain_joules(result, 0) == joules_measurement_joules(result));
  CHECK(joules_domain_in_total(result, 0) && joules_domain_resolution_seconds(result, 0) == 0.001);
  CHECK(joules_domain_name(result, 1) == NULL && isnan(joules_domain_joules(result, 1)));
  CHECK(joules_measurement_save(result, json_path) == JOULES_OK);
  CHECK(joules_measurement_save(result, "/no/such/folder.json/m.json") == JOULES_ERROR);
  CHECK(strstr(joules_last_error(), "/no/such/folder.json") != NULL);
  return NULL;
}

/* The text of the first check that fails, or NULL. */
const char* first_failure_through_c(const char* json_path, void (*work)(void*), void* work_data,
                                    double* joules) {
  joules_meter* meter = NULL;
  joules_measurement* result = NULL;
  int sync_calls = 0;
  CHECK(joules_meter_create(NULL) == JOULES_INVALID_ARGUMENT);
  CHECK(joules_meter_start(NULL) == JOULES_INVALID_ARGUMENT);
  CHECK(isnan(joules_measurement_joules(NULL)));
  CHECK(joules_meter_create_with(&meter, JOULES_REQUIRE_MEASURED, count_call, &sync_calls) == JOULES_OK);
  CHECK(joules_meter_start(meter) == JOULES_OK);
  work(work_data);
  CHECK(joules_meter_stop(meter) == JOULES_OK && sync_calls == 2);
  CHECK(joules_meter_stop(meter) == JOULES_OK);
  CHECK(joules_meter_result(meter, &result) == JOULES_OK);
  joules_meter_destroy(meter);
  *joules = joules_measurement_joules(result);
  const char* failure = check_measurement(result, json_path);
  joules_measurement_destroy(result);
  return failure;
}

static const char* check_bench(const joules_bench* bench, double watts) {
  const double joules = joules_bench_joules_per_call(bench);
  CHECK(fabs(joules / joules_bench_seconds_per_call(bench) - watts) < 0.1 * watts);
  CHECK(fabs(joules_bench_idle_watts(bench) - watts) < 0.2 * watts);
  CHECK(joules_bench_interval_low(bench) < joules && joules < joules_bench_interval_high(bench));
  CHECK(joules_measurement_quality(joules_bench_measurement(bench)) == JOULES_QUALITY_MEASURED);
  return NULL;
}

static void count_up(unsigned long long count, void* total) {
  for (; count > 0; --count) ++*(volatile unsigned long long*)total;
}

/* On a machine that draws `watts` whatever runs. */
const char* first_failure_of_c_bench(double watts) {
  joules_bench* bench = NULL;
  unsigned long long total = 0;
  CHECK(joules_bench_run(&bench, NULL, 0, NULL, NULL) == JOULES_INVALID_ARGUMENT);
  CHECK(isnan(joules_bench_joules_per_call(bench)) && joules_bench_measurement(bench) == NULL);
  CHECK(joules_bench_run(&bench, count_up, JOULES_REQUIRE_MEASURED, NULL, &total) == JOULES_OK && total > 0);
  const char* failure = check_bench(bench, watts);
  joules_bench_destroy(bench);
  return failure;
}
