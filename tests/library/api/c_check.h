#pragma once

/* Returns the text of a condition that does not hold. */
#define CHECK(condition) \
  if (!(condition)) return #condition
