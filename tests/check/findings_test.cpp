#include "report/findings/findings.hpp"

#include <gmock/gmock.h>

#include <string>

#include "base/error.hpp"
#include "base/files.hpp"
#include "report/findings/suppressions.hpp"
#include "support/scratch_folder.hpp"

namespace warpsim::report {
namespace {

using results::Finding;
using results::FindingKind;
using ::testing::HasSubstr;
using ::testing::Not;

Finding race(const std::string& file, std::uint32_t write_line, std::uint32_t read_line) {
  const std::string kernel = "void (anonymous namespace)::blur<3>(float*)";
  return {.kind = FindingKind::Race,
          .message = "write races with a read",
          .locations = {{file, write_line, 2, "", kernel, 40, "write", Dim3{5, 1, 0}, Dim3{2, 0, 0}},
                        {file, read_line, 0, "", kernel, 50, "read", Dim3{7, 0, 0}, Dim3{2, 0, 0}}},
          .memory = results::FindingMemory{"shared", "tile", 256, 20},
          .help = "add a barrier"};
}

TEST(Gather, AddsUpOneBugWhicheverAccessCameFirst) {
  const std::string cut_short = finding_record(race("a.cu", 8, 9)).substr(0, 50);
  const auto findings =
      gather_findings(finding_record({.kind = FindingKind::Leak}) + finding_record(race("a.cu", 1, 2)) + cut_short +
                      "\n" + finding_record(race("a.cu", 2, 1)));
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].count, 2U);
  EXPECT_EQ(findings[1].kind, FindingKind::Leak);
}

TEST(Gather, DropsAnUninitialisedReadThatARaceExplains) {
  const auto with_uninitialised = [](const Finding& racy) {
    Finding unset = racy;
    unset.kind = FindingKind::Uninitialized;
    unset.locations.erase(unset.locations.begin());
    return gather_findings(finding_record(unset) + finding_record(racy)).size();
  };
  EXPECT_EQ(with_uninitialised(race("a.cu", 1, 2)), 1U);
  EXPECT_EQ(with_uninitialised(race("a.cu", 1, 1)), 2U);
}

TEST(Text, QuotesBothLinesOfASourceWithTabsAndCarriageReturns) {
  const ScratchFolder folder;
  const std::string file = folder / "a.cu";
  write_file(file, "\ttile[i] = 1;\r\n  x = tile[j];\r\n");
  const std::string kernel = ", in void (anonymous namespace)::blur<3>(float*)\n";
  EXPECT_EQ(findings_text({{race(file, 1, 2)}, 3}, false),
            file + ":1:2: error: write races with a read [race]\n" +  //
                "     1 | \ttile[i] = 1;\n"                           //
                "       | \t^ write by thread (5, 1) of block 2" +
                kernel +                     //
                file + ":2:\n" +             //
                "     2 |   x = tile[j];\n"  //
                "       |   ^ read by thread 7 of block 2" +
                kernel +  //
                "  memory: offset 20 of 'tile', 256 bytes of shared memory\n"
                "  help: add a barrier\n\n"
                "warpsim: 1 error, 0 warnings, 3 suppressed\n");
}

TEST(Text, KeepsTheUsersTextAsText) {
  const CheckReport report{{race("<script>\x1b[2J \xff.cu", 1, 2)}};
  EXPECT_THAT(findings_html(report), Not(HasSubstr("<script>")));
  EXPECT_THAT(findings_text(report, false), Not(HasSubstr("\x1b")));
  EXPECT_THAT(findings_sarif(report), HasSubstr(R"("uri": "%3Cscript%3E%1B%5B2J%20%FF.cu")"));
}

Suppressions read_rules(const std::string& rules) {
  const ScratchFolder folder;
  write_file(folder / "rules", rules);
  Suppressions suppressions;
  suppressions.read(folder / "rules");
  return suppressions;
}

TEST(Suppressions, MatchFilesLinesFunctionsAndVariables) {
  const auto suppresses = [](const std::string& rules) {
    return read_rules(rules).apply({race("/src/filters/my blur.cu", 1, 2)}).suppressed == 1;
  };
  for (const char* rules : {"race *", "* blur", "race tile", "race my blur.cu:2", "race filters/*", "race *blur<3>*",
                            "\xEF\xBB\xBF# why\r\n\r\n  race\tblur \r\n"}) {
    EXPECT_TRUE(suppresses(rules)) << rules;
  }
  for (const char* rules : {"", "leak *", "race blu", "race my blur.cu:3", "race blur.cu", "# race *"}) {
    EXPECT_FALSE(suppresses(rules)) << rules;
  }
}

TEST(Suppressions, NameTheLineThatIsWrong) {
  EXPECT_THAT([] { read_rules("race *\nraces x"); },
              ::testing::ThrowsMessage<Error>(HasSubstr("rules:2: 'races' is no")));
  EXPECT_THAT([] { read_rules("leak"); },
              ::testing::ThrowsMessage<Error>(HasSubstr("rules:1: 'leak' needs a pattern")));
}

}  // namespace
}  // namespace warpsim::report
