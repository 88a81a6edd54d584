#include "device/settings/settings.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

#include "base/error.hpp"
#include "device/settings/launch_filter.hpp"

namespace warpsim::device {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class SettingsTest : public testing::Test {
  void TearDown() override {
    for (const auto& [name, value] : Settings().to_environment()) unsetenv(name.c_str());
  }
};

TEST_F(SettingsTest, ComeBackFromTheEnvironment) {
  const Settings settings{.mode = Settings::Mode::Profile,
                          .card = "/a b/é.toml",
                          .overrides = {"chip.tpcs=2", "clock.shader_mhz=1e3"},
                          .devices = 3,
                          .engine = Settings::Engine::Jit,
                          .seed = UINT64_MAX,
                          .kernel_pattern = "a|b",
                          .what_if = true};
  for (const auto& [name, value] : settings.to_environment()) setenv(name.c_str(), value.c_str(), 1);
  EXPECT_EQ(Settings::from_environment(), settings);
}

TEST_F(SettingsTest, ABadVariableIsNamed) {
  for (const auto& [name, value] :
       {std::pair{"WARPSIM_MODE", "fast"}, {"WARPSIM_THREADS", "-1"}, {"WARPSIM_DEVICES", "0"}}) {
    setenv(name, value, 1);
    EXPECT_THAT(Settings::from_environment, ThrowsMessage<Error>(HasSubstr(name)));
    unsetenv(name);
  }
}

TEST(LaunchFilter, MatchesAnyFormOfTheName) {
  for (const char* pattern : {"^scan$", "_Z4scan", "scan<int>", "sort|sc.n"}) {
    LaunchFilter filter({.kernel_pattern = pattern});
    EXPECT_TRUE(filter.admits("_Z4scanIiEvPT_")) << pattern;
    EXPECT_FALSE(filter.admits("_Z6reducePf")) << pattern;
  }
}

TEST(LaunchFilter, CountsOnlyLaunchesThatMatch) {
  LaunchFilter filter({.kernel_pattern = "a", .launches = 1});
  EXPECT_FALSE(filter.admits("b"));
  EXPECT_TRUE(filter.admits("a"));
  EXPECT_FALSE(filter.admits("a"));
}

TEST(LaunchFilter, RefusesAMalformedPattern) {
  EXPECT_THAT([] { LaunchFilter({.kernel_pattern = "("}); }, ThrowsMessage<Error>(HasSubstr("--kernel")));
}

}  // namespace
}  // namespace warpsim::device
