#pragma once

#include <string>
#include <string_view>

namespace joules::format {

std::string gzip(std::string_view bytes);

}  // namespace joules::format
