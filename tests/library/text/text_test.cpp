#include <cmath>

#include "support/json.hpp"
#include "support/support.hpp"
#include "text/csv.hpp"
#include "text/encoding.hpp"
#include "text/json_writer.hpp"
#include "text/number.hpp"
#include "text/properties.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace test {
namespace {

namespace text = joules::text;

TEST(Text, UnitsScaleAtFourDigits) {
  EXPECT_EQ(text::joules(0.0123456), "12.35 mJ");
  EXPECT_EQ(text::joules(999.96), "1.000 kJ");
  EXPECT_EQ(text::joules(9.9996), "10.00 J");
  EXPECT_EQ(text::joules(-4e-6), "-4.000 µJ");
  EXPECT_EQ(text::seconds(86400), "86400 s");
  EXPECT_EQ(text::watts(0), "0 W");
  EXPECT_EQ(text::joules(NAN), "N/A");
}

TEST(Text, ATypedNumberIsTakenOnlyIfItIsUnambiguous) {
  EXPECT_EQ(text::parse_typed_double(" +2,5\r\n"), 2.5);
  EXPECT_EQ(text::parse_typed_double("0,125"), 0.125);
  EXPECT_EQ(text::parse_typed_double("1e3"), 1000);
  for (const char* bad : {"1,234", "1,2,3", "1.234,5", "", "inf", "nan", "12 W", "1e999"})
    EXPECT_EQ(text::parse_typed_double(bad), std::nullopt) << bad;
}

TEST(Text, UsersTextStaysTextInCsv) {
  EXPECT_EQ(text::csv_text("f<a, \"b\">"), "\"f<a, \"\"b\"\">\"");
  EXPECT_EQ(text::csv_text("two\nlines"), "\"two\nlines\"");
  EXPECT_EQ(text::csv_text("=SUM(A1)"), "'=SUM(A1)");
  EXPECT_EQ(text::csv_text("\t@x"), "'\t@x");
  EXPECT_EQ(text::csv_text(""), "");
}

TEST(Text, UsersTextStaysTextInJsonTerminalsAndShells) {
  text::JsonWriter json;
  json.begin_array().string("a\"\\\n\x01é\xFF").number(INFINITY).end();
  const Json parsed = Json::parse(json.take());
  EXPECT_EQ(parsed.at(0).string(), "a\"\\\n\x01é\uFFFD");
  EXPECT_TRUE(parsed.at(1).is_null());
  EXPECT_EQ(text::printable("\x1b[2J\n\xC0\x80"), "\\x1b[2J\\n\uFFFD\uFFFD");
  EXPECT_EQ(text::shell_command({"sh", "-c", "echo 'a' $HOME", ""}), "sh -c 'echo '\\''a'\\'' $HOME' ''");
}

TEST(Text, PropertiesFollowJavasSyntax) {
  std::vector<std::string> found;
  for (const auto& property : text::parse_properties(
           "# note \\\r\n! note\na=1\r\n b : 2 \rc 3\nd=x,\\\n   y\ne\\=f=C:\\\\t\\u00e9\nempty\nlast=\\")) {
    found.push_back(std::to_string(property.line) + "|" + property.key + "|" + property.value);
  }
  EXPECT_THAT(found,
              ElementsAre("3|a|1", "4|b|2", "5|c|3", "6|d|x,y", "8|e=f|C:\\té", "9|empty|", "10|last|"));
}

}  // namespace
}  // namespace test
