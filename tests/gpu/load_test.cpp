#include "gpu/load.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "gpu/timing.hpp"
#include "support/scratch_folder.hpp"

namespace warpsim::gpu {
namespace {

using ::testing::HasSubstr;

std::string refusal(const std::string& card, const std::vector<std::string>& overrides = {}) {
  try {
    load_card(card, overrides);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

class CardFile : public ::testing::Test {
 protected:
  std::string save(const std::string& name, const std::string& toml) {
    write_file(folder_ / name, toml);
    return folder_ / name;
  }

 private:
  ScratchFolder folder_;
};

TEST(BuiltInCards, HaveThePublishedPeaks) {
  EXPECT_DOUBLE_EQ(load_card("g80").peak_flops(), 307.2e9);
  EXPECT_DOUBLE_EQ(load_card("8800gtx").peak_flops(), 345.6e9);
  EXPECT_DOUBLE_EQ(load_card("8800gtx").peak_bytes_per_second(), 86.4e9);
  EXPECT_DOUBLE_EQ(load_card("8800gts").peak_bytes_per_second(), 64e9);
  EXPECT_NEAR(load_card("gtx280").peak_flops(), 622e9, 0.1e9);
  EXPECT_NEAR(load_card("gtx280").peak_bytes_per_second(), 141.6e9, 0.1e9);
  EXPECT_EQ(load_card("h100").sms(), 132);
  EXPECT_EQ(load_card("h100").registers_per_sm(), 65536);
}

TEST(BuiltInCards, AnswerToAnyLetterCase) { EXPECT_EQ(load_card("GTX280").name, "gtx280"); }

TEST(BuiltInCards, AreListedWhenANameIsUnknown) {
  EXPECT_THAT(refusal("g81"), HasSubstr("no card 'g81': name a card's TOML file, or one of g80, 8800gts"));
  EXPECT_THAT(refusal("lost.toml"), HasSubstr("no card file 'lost.toml'"));
}

TEST(Overrides, ChangeNumbersListsAndPolicies) {
  const std::vector<std::string> overrides{"clock.shader_mhz=1350.5", " chip.tpcs = 4.0", "global.coalescing=segments",
                                           "limits.grid=[9, 8, 7]"};
  const Card card = load_card("g80", overrides);
  EXPECT_EQ(card.clock.shader_mhz, 1350.5);
  EXPECT_EQ(card.sms(), 8);
  EXPECT_EQ(card.timing->global.coalescing, Coalescing::Segments);
  EXPECT_EQ(card.limits.grid, (Dim3{9, 8, 7}));
}

TEST(Overrides, AreRefusedByName) {
  const std::pair<const char*, const char*> cases[] = {
      {"chip.tpcs=0", "chip.tpcs must be a whole number from 1 to 256, not 0"},
      {"chip.tpcs=-3", "not -3"},
      {"chip.tpcs=2.5", "not 2.5"},
      {"chip.tpcs=99999999999999999999", "chip.tpcs must be"},
      {"chip.tpcs=", "chip.tpcs must be"},
      {"clock.shader_mhz=nan", "clock.shader_mhz must be a number from 1 to 100000 (MHz)"},
      {"clock.shader_mhz=fast", "not \"fast\""},
      {"clock.shadermhz=1", "no key 'clock.shadermhz'; the nearest is clock.shader_mhz"},
      {"tpcs=1", "the nearest is chip.tpcs"},
      {"chip.tpcs", "--set takes KEY=VALUE"},
      {"shared.banks=12", "a power of two"},
      {"global.coalescing=magic", "one of in-order, segments, sectors"},
      {"limits.block=[1, 2]", "a list of 3 whole numbers"},
      {"sm.sps=7", "sm.sps (7) must be a multiple of sm.sps_per_group (2)"},
      {"operation.double.pipe=double", "names units that the SM lacks"},
      {"texture.l1.ways=7", "texture.l1.bytes (5120) must be a multiple"},
  };
  for (const auto& [setting, message] : cases) EXPECT_THAT(refusal("g80", {setting}), HasSubstr(message));
}

TEST_F(CardFile, ExtendsABuiltInCardOrAFileBesideIt) {
  save("wide.toml", "extends = 'G80'\n[chip]\ntpcs = 16\n");
  const Card card = load_card(save("fast.toml", "extends = 'wide.toml'\nclock.shader_mhz = 2400\n"));
  EXPECT_EQ(card.name, "fast");
  EXPECT_DOUBLE_EQ(card.peak_flops(), 4 * 307.2e9);
}

TEST_F(CardFile, MayHaveAByteOrderMarkAndWindowsLineEnds) {
  EXPECT_EQ(load_card(save("a.toml", "\xEF\xBB\xBF# mine\r\nextends = \"g80\"\r\n[chip]\r\ntpcs = 3\r\n")).sms(), 6);
}

TEST_F(CardFile, IsRefusedWithItsLine) {
  EXPECT_THAT(refusal(save("a.toml", "extends = 'g80'\n[chip]\ntcps = 3")), HasSubstr("a.toml:3: the card has no key"));
  EXPECT_THAT(refusal(save("b.toml", "extends = 'g80'\n[chip")), HasSubstr("b.toml:2: not a valid card file"));
  EXPECT_THAT(refusal(save("c.toml", "format = 2")), HasSubstr("c.toml:1: this warpsim reads cards of format 1"));
  EXPECT_THAT(refusal(save("d.toml", "extends = 80")), HasSubstr("d.toml:1: extends must name a card"));
  EXPECT_THAT(refusal(save("e.toml", "")), HasSubstr("card e lacks device_name and"));
}

TEST_F(CardFile, MayNotExtendItself) {
  save("a.toml", "extends = './b.toml'");
  EXPECT_THAT(refusal(save("b.toml", "extends = 'a.toml'")), HasSubstr("a card extends itself"));
}

TEST_F(CardFile, WrittenFromACardLoadsAsThatCard) {
  for (const std::string& name : built_in_card_names()) {
    const std::string toml = to_toml(load_card(name));
    EXPECT_EQ(to_toml(load_card(save("copy.toml", toml))), toml);
  }
}

}  // namespace
}  // namespace warpsim::gpu
