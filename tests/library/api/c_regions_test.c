#include <joules/joules.h>
#include <math.h>
#include <string.h>

#include "c_check.h"

static const char* check_table(const joules_regions* table, const char* json_path) {
  CHECK(joules_regions_count(table) == 3 && joules_regions_warning_count(table) == 0);
  CHECK(strcmp(joules_region_name(table, 0), "outer") == 0 && joules_region_calls(table, 0) == 1);
  CHECK(joules_region_self_joules(table, 0) < joules_region_joules(table, 0));
  CHECK(joules_region_seconds(table, 0) > joules_region_seconds(table, 1));
  CHECK(joules_region_quality(table, 0) == JOULES_QUALITY_MEASURED);
  CHECK(joules_region_name(table, 3) == NULL && isnan(joules_region_joules(table, 3)));
  CHECK(joules_regions_warning(table, 0) == NULL && joules_regions_count(NULL) == 0);
  CHECK(joules_regions_save(table, json_path) == JOULES_OK);
  CHECK(joules_regions_save(table, "regions.txt") == JOULES_ERROR);
  return NULL;
}

/* The text of the first check that fails, or NULL. */
const char* first_failure_of_c_regions(const char* json_path, void (*work)(void)) {
  joules_region outer = joules_region_enter("outer");
  joules_region nameless = joules_region_enter(NULL);
  joules_region inner = joules_region_enter("inner");
  work();
  joules_region_leave(&inner);
  joules_region_leave(&inner);
  joules_region_leave(&nameless);
  joules_region_leave(NULL);
  work();
  joules_region_leave(&outer);

  joules_regions* table = NULL;
  CHECK(joules_regions_result(NULL) == JOULES_INVALID_ARGUMENT);
  CHECK(joules_regions_result(&table) == JOULES_OK);
  const char* failure = check_table(table, json_path);
  joules_regions_destroy(table);
  return failure;
}
