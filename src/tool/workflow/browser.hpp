#pragma once

#include <optional>
#include <string>

#include "process/user.hpp"

namespace joules::workflow {

/// Opens the page with $BROWSER, or else as the desktop does. Throws Error, which names the page.
void open_in_browser(const std::string& page_path, const std::optional<process::User>& user = {});

}  // namespace joules::workflow
