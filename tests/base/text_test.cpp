#include "base/text.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace warpsim {
namespace {

TEST(Text, LinesAreTheSameHoweverTheFileWasSaved) {
  for (const char* text : {"a\n\nb", "a\n\nb\n", "a\r\n\r\nb\r\n", "a\r\rb\r", "\uFEFFa\r\n\nb"}) {
    EXPECT_THAT(split_lines(text), testing::ElementsAre("a", "", "b")) << text;
  }
}

TEST(Text, AMissingSourceOrADeviceHasNoLines) {
  EXPECT_THAT(source_lines("/nonexistent/a.cu"), testing::IsEmpty());
  EXPECT_THAT(source_lines("/dev/zero"), testing::IsEmpty());
}

}  // namespace
}  // namespace warpsim
