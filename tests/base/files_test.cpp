#include "base/files.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.hpp"
#include "support/scratch_folder.hpp"

namespace warpsim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Files, WritingReplacesTheContentAndLeavesNoDraft) {
  const ScratchFolder folder;
  write_file(folder / "report", "a longer first text");
  write_file(folder / "report", "second");
  EXPECT_EQ(read_file(folder / "report"), "second");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, APrivateFileStaysPrivate) {
  using std::filesystem::perms;
  const ScratchFolder folder;
  write_file(folder / "report", "old");
  permissions(folder / "report", perms::owner_read | perms::owner_write);
  write_file(folder / "report", "new");
  EXPECT_EQ(status(folder / "report").permissions(), perms::owner_read | perms::owner_write);
}

TEST(Files, WritingFollowsALink) {
  const ScratchFolder folder;
  write_file(folder / "report", "old");
  std::filesystem::create_symlink("report", folder / "latest");
  write_file(folder / "latest", "new");
  EXPECT_EQ(read_file(folder / "report"), "new");
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { read_file(folder / "absent"); }, ThrowsMessage<Error>(HasSubstr("absent: No such file")));
  EXPECT_THAT([&] { read_file(folder.path()); }, ThrowsMessage<Error>(HasSubstr("is a folder")));
  EXPECT_THAT([&] { write_file(folder / "no/file", ""); }, ThrowsMessage<Error>(HasSubstr("no/file: No such file")));
}

}  // namespace
}  // namespace warpsim
