#pragma once

#include <string>
#include <string_view>

namespace joules::report {

std::string gzip(std::string_view bytes);

}  // namespace joules::report
