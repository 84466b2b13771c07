// The forms of a power file's rows.
#include "source/external/power_feed.hpp"

#include "source/external/tool_log.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using joules::source::parse_power_feed;
using joules::source::PowerFeed;

const std::string two_rows =
    "Date,CPU Utilization,Total Power,CPU Power,GPU Power\n"
    "2025-01-02 18:49:46,0.1,12.5,10,2.5\n2025-01-02 18:49:47,0.1,14,11,3\n";

TEST(PowerFeeds, ARowWithoutATimeIsNoReading) {
  EXPECT_EQ(parse_power_feed(two_rows).watts, 14);
  for (const char* below : {"Total,0.2,26.5,21,5.5\n", ",,26.5\n", "Total;26.5\n"})
    EXPECT_EQ(parse_power_feed(two_rows + below).state, PowerFeed::State::unknown_format) << below;
}

TEST(PowerFeeds, ARowMayEndInASeparator) {
  EXPECT_EQ(parse_power_feed("1735841386,0.1,14,11,3,\n").watts, 14);
  EXPECT_EQ(parse_power_feed("1735841386;0,1;12,5;\n").watts, 12.5);
}

TEST(PowerFeeds, ATimestampIsNoPower) {
  EXPECT_EQ(parse_power_feed("1735841386\n").state, PowerFeed::State::unknown_format);
}

TEST(PowerFeeds, ANoBreakSpaceInPcmsHeaderLosesNoColumn) {
  joules::source::ToolLog log;
  log.append("Date,Time,Proc Energy (Joules),DRAM\u00a0Energy (Joules),\n2025-03-01,10:00:00.000,20,3,\n");
  EXPECT_EQ(log.joules(), 23);
}

}  // namespace
}  // namespace test
