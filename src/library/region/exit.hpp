#pragma once

namespace joules::region {

/// Arranges for the table to be written at exit, if JOULES_REGIONS asks for it.
void write_regions_at_exit();

/// Such a process inherits its parent's environment, and is no rank itself.
bool is_forked_child();

}  // namespace joules::region
