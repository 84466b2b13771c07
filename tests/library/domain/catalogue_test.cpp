#include "domain/catalogue.hpp"
#include "domain/measurement.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using joules::detail::DomainData;
using joules::domain::family_of;

constexpr std::array all_qualities = {Quality::measured, Quality::incomplete, Quality::estimated,
                                      Quality::unresolved, Quality::unavailable};

TEST(Catalogue, EachFamilyIsFoundByItsOwnNamesAlone) {
  for (const joules::domain::Family* family : joules::domain::families) {
    const std::string name = std::string(family->stem) + (family->is_numbered() ? "12" : "");
    EXPECT_EQ(&family_of(name), family) << name;
    EXPECT_EQ(&family_of(name + "x"), &joules::domain::unknown_family) << name;
  }
  EXPECT_EQ(&family_of("package-"), &joules::domain::unknown_family);
}

TEST(Catalogue, TheQualityOfASumDoesNotDependOnTheOrderOfItsParts) {
  const auto sum = joules::domain::quality_of_sum;
  for (const Quality a : all_qualities) {
    for (const Quality b : all_qualities) {
      EXPECT_EQ(sum(a, b), sum(b, a));
      EXPECT_EQ(sum(a, b) == Quality::measured, a == Quality::measured && b == Quality::measured);
      EXPECT_EQ(sum(a, b) == Quality::unavailable, a == Quality::unavailable && b == Quality::unavailable);
      for (const Quality c : all_qualities) EXPECT_EQ(sum(sum(a, b), c), sum(a, sum(b, c)));
    }
  }
}

TEST(Catalogue, AShortPartDoesNotHideALostOne) {
  const DomainData lost{.quality = Quality::unavailable, .reason = "frozen"};
  const DomainData brief{.joules = 2, .quality = Quality::unresolved, .reason = "short"};
  for (auto [sum, part] : {std::pair(lost, brief), std::pair(brief, lost)}) {
    joules::domain::add_part(sum, part);
    EXPECT_EQ(sum.quality, Quality::incomplete);
    EXPECT_EQ(sum.reason, "frozen");
    EXPECT_EQ(sum.joules, 2);
  }
}

}  // namespace
}  // namespace test
