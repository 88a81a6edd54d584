#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <sstream>

#include "base/files.hpp"
#include "gpu/load.hpp"
#include "report/journal/journal.hpp"
#include "report/profile.hpp"
#include "report/words.hpp"
#include "support/profiles.hpp"
#include "support/scratch_folder.hpp"

namespace warpsim::report {
namespace {

namespace fs = std::filesystem;
using results::Cause;
using results::LaunchProfile;
using results::Role;
using results::Stall;
using testing::HasSubstr;
using testing::Not;

LaunchProfile conflicting(const std::string& kernel = "kernel", const std::string& file = "app.cu") {
  MadeUpLaunch made(kernel, file);
  made.operation(2, Role::Other, Stall::Issued, 0.335);
  made.operation(2, Role::Other, Stall::SpBusy, 0.335);
  made.access(1, Role::Shared, Stall::SharedBusy, 0.33, 32);
  return made.launch;
}

class FormsTest : public testing::Test {
 protected:
  Profile gather() const { return gather_profile(folder.path(), gpu::load_card("g80"), "./app"); }
  fs::path journal_file() const { return fs::directory_iterator(folder.path())->path(); }

  ScratchFolder folder;
  Journal journal{folder.path()};
};

TEST_F(FormsTest, RepeatedLaunchesAreAddedUp) {
  LaunchProfile replayed = conflicting();
  replayed.cycles = 30'000;
  replayed.replays = {{Cause::BankConflicts, 10'000}};
  journal.append(conflicting());
  journal.append(conflicting("other"));
  journal.append(replayed);

  const Profile profile = gather();
  ASSERT_EQ(profile.launches.size(), 3);
  ASSERT_EQ(profile.kernels.size(), 2);
  const Kernel& kernel = profile.kernels[0];
  EXPECT_EQ(kernel.metrics.cycles, 40'000);
  EXPECT_EQ(kernel.metrics.warp_instructions, 6000);
  EXPECT_EQ(kernel.advice.at(0).speedup, 2.0);
  EXPECT_THAT(profile_text(profile), HasSubstr("2 launches of 10,000 to 30,000 cycles"));
}

TEST_F(FormsTest, EachProcessHasItsOwnListings) {
  journal.append(conflicting("first"));
  Journal(folder.path()).append(conflicting("second"));
  const Profile profile = gather();
  ASSERT_EQ(profile.kernels.size(), 2);
  EXPECT_EQ(profile.kernels[1].name(), "second");
  EXPECT_EQ(profile.launches[1].process, 1);
}

TEST_F(FormsTest, AJournalCutAnywhereGivesItsWholeRecords) {
  journal.append(conflicting());
  const auto one_launch = fs::file_size(journal_file());
  journal.append(conflicting());
  for (auto size = fs::file_size(journal_file()); size-- > 0;) {
    fs::resize_file(journal_file(), size);
    int launches = 0;
    read_journals(folder.path(), {.on_launch = [&](std::uint32_t, const LaunchProfile&) { ++launches; }});
    ASSERT_EQ(launches, size >= one_launch ? 1 : 0) << size;
  }
}

TEST_F(FormsTest, AListingIsStoredOnce) {
  const std::string name(10'000, 'k');
  for (int launch = 0; launch < 10; ++launch) journal.append(conflicting(name));
  EXPECT_LT(fs::file_size(journal_file()), 4 * name.size());
}

TEST_F(FormsTest, ThePipelineIsThatOfTheLaunchThatMatters) {
  for (const std::uint32_t cycles : {100, 5000, 5100}) {
    LaunchProfile launch = conflicting();
    launch.cycles = cycles;
    launch.pipeline = {.end = cycles};
    journal.append(launch);
  }
  EXPECT_EQ(gather().kernels.at(0).sum.pipeline->end, 5000);
}

TEST_F(FormsTest, SlotsAddUpToAHundred) {
  journal.append(conflicting());
  EXPECT_THAT(profile_text(gather()), HasSubstr("34% issued · 33% SPs busy · 33% shared memory busy\n"));
}

TEST_F(FormsTest, AKernelFitsOnOneScreen) {
  journal.append(conflicting(std::string(300, 'k')));
  std::istringstream text(profile_text(gather(), {.columns = 80}));
  int lines = 0;
  for (std::string line; std::getline(text, line); ++lines) EXPECT_LE(width_of(line), 80) << line;
  EXPECT_LE(lines, 24);
}

TEST_F(FormsTest, SourceIsQuotedHoweverItWasSaved) {
  write_file(folder / "app.cu", "\xef\xbb\xbf\ttile[x] = 1;\r\nbell(); // \x1b[2J\xff\r\n");
  journal.append(conflicting("kernel", folder / "app.cu"));
  const Profile profile = gather();
  EXPECT_THAT(profile_text(profile), HasSubstr("app.cu:1  tile[x] = 1;\n"));
  EXPECT_THAT(profile_text(profile), Not(HasSubstr("\x1b")));
  EXPECT_THAT(profile_page(profile), HasSubstr(R"("\ttile[x] = 1;")"));
}

TEST_F(FormsTest, AnEstimateSaysSo) {
  LaunchProfile launch = conflicting();
  launch.estimate = {96, 0.015};
  journal.append(launch);
  EXPECT_THAT(profile_text(gather()), HasSubstr("an estimate, within about 1.5%"));
  EXPECT_THAT(profile_json(gather()), HasSubstr(R"("estimate":{"blocks_timed":96,"error":0.015})"));
}

TEST_F(FormsTest, ANameCannotEndThePagesScript) {
  journal.append(conflicting("</script><b>{{data}}"));
  EXPECT_THAT(profile_page(gather()), Not(HasSubstr("<b>")));
}

TEST_F(FormsTest, ThePageOfThousandsOfKernelsStaysUnderFiveMegabytes) {
  for (int kernel = 0; kernel < 2500; ++kernel) journal.append(conflicting("kernel" + std::to_string(kernel)));
  EXPECT_LT(profile_page(gather()).size(), 5'000'000);
}

TEST(Words, ALongNameLosesItsNamespacesFirst) {
  EXPECT_EQ(short_name("cub::detail::scan<std::plus<int>, 4>", 40), "cub::detail::scan<std::plus<int>, 4>");
  EXPECT_EQ(short_name("cub::detail::scan<std::plus<int>, 4>", 20), "scan<plus<int>, 4>");
  EXPECT_EQ(short_name("cub::detail::scan<std::plus<int>, 4>", 10), "scan<plus…");
}

TEST(Words, KeepThreeFigures) {
  EXPECT_EQ(as_count(1'002'003), "1,002,003");
  EXPECT_EQ(as_count(2, "launch"), "2 launches");
  EXPECT_EQ(as_time(12.34e-6), "12.3 µs");
  EXPECT_EQ(as_time(999.7e-6), "1 ms");
  EXPECT_EQ(as_rate(86.4e9, "B"), "86.4 GB/s");
  EXPECT_EQ(as_size(16384), "16 KB");
  EXPECT_EQ(printable("größer", 4), "grö…");
}

}  // namespace
}  // namespace warpsim::report
