// No exception may cross the C interface.
#pragma once

#include <exception>
#include <new>

#include "joules/joules.h"

namespace joules::api {

/// Leaves the message for joules_last_error(), and returns `status`.
joules_status c_failure(joules_status status, const char* message) noexcept;

template <typename Action>
joules_status c_call(bool arguments_are_valid, Action action) noexcept {
  if (!arguments_are_valid) return c_failure(JOULES_INVALID_ARGUMENT, "an argument is NULL or out of range");
  try {
    action();
    return JOULES_OK;
  } catch (const std::bad_alloc&) {
    return c_failure(JOULES_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return c_failure(JOULES_ERROR, error.what());
  } catch (...) {
    return c_failure(JOULES_ERROR, "a callback threw an exception");
  }
}

}  // namespace joules::api
