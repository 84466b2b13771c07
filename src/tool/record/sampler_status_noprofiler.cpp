#include "record/machine.hpp"

namespace joules::record {

source::SourceStatus find_sampler() {
  return {"none", false, "`joules profile` is available only on Linux", ""};
}

}  // namespace joules::record
