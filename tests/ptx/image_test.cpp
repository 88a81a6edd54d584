#include "ptx/image.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "base/files.hpp"
#include "ptx/parser.hpp"

namespace warpsim::ptx {
namespace {

std::string image(const std::string& name) { return read_file(IMAGES "/" + name); }

unsigned target_of(const std::vector<Unit>& units) {
  EXPECT_EQ(units.size(), 1);
  const Outline outline = parse_outline(units.at(0).text);
  EXPECT_EQ(outline.functions.at(0).name, "scale");
  return outline.target;
}

TEST(Image, PicksTheNearestTargetThatIsNotNewer) {
  EXPECT_EQ(target_of(read_units(image("targets.fatbin"), 120)), 90);
  EXPECT_EQ(target_of(read_units(image("targets.fatbin"), 90)), 90);
  EXPECT_EQ(target_of(read_units(image("targets.fatbin"), 89)), 80);
  EXPECT_EQ(target_of(read_units(image("targets.fatbin"), 10)), 80);
}

TEST(Image, EveryContainerGivesThePtx) {
  for (const char* name : {"targets.fatbin", "lz4.fatbin", "lines.cubin", "relocatable.o"}) {
    SCOPED_TRACE(name);
    const std::string bytes = image(name);
    EXPECT_GE(target_of(read_units(bytes, 90)), 80);
    EXPECT_EQ(read_units_at(bytes.data(), 90).at(0).text, read_units(bytes, 90).at(0).text);
  }
}

TEST(Image, AnArchiveGivesItsMembers) {
  const std::string member = image("relocatable.o");
  const std::string archive = fmt::format("!<arch>\n{:48}{:<10}`\n{}", "scale.o/", member.size(), member);
  EXPECT_EQ(target_of(read_units(archive, 90)), 90);
}

TEST(Image, RegisterCountsComeFromAMatchingCubin) {
  const std::vector<RegisterCount> counts = read_units(image("targets.fatbin"), 90).at(0).register_counts;
  ASSERT_EQ(counts.size(), 1);
  EXPECT_EQ(counts[0].kernel, "scale");
  EXPECT_EQ(counts[0].architecture, 90);
  EXPECT_THAT(counts[0].registers, testing::AllOf(testing::Ge(4), testing::Le(16)));
  EXPECT_THAT(read_units(image("targets.fatbin"), 10).at(0).register_counts, testing::IsEmpty());
}

TEST(Image, ACubinGivesBackItsSourceLines) {
  const std::string text = read_units(image("lines.cubin"), 90).at(0).text;
  const Outline outline = parse_outline(text);
  Location latest;
  std::map<std::string, Location> locations;
  for (const Statement& statement : parse_body(*outline.functions.at(0).body).statements) {
    if (const auto* location = std::get_if<Location>(&statement)) latest = *location;
    if (const auto* instruction = std::get_if<Instruction>(&statement)) locations[instruction->mnemonic] = latest;
  }
  const Location store = locations.at("st.global.f32");
  EXPECT_THAT(outline.files.at(store.position.file), testing::EndsWith("/scale.cu"));
  EXPECT_EQ(store.position.line, 3);
  EXPECT_EQ(locations.at("atom.global.add.f32").inlined_at.value().line, 2);
}

TEST(Image, MachineCodeAloneSaysHowToKeepThePtx) {
  EXPECT_THAT([] { read_units(image("bare.cubin"), 90); },
              testing::ThrowsMessage<NoPtxError>(testing::HasSubstr("-lineinfo")));
}

TEST(Image, PackedUnitsComeBack) {
  const std::vector<Unit> units = read_units_at(pack_units({{.text = "first"}, {.text = "second.."}}).data(), 90);
  ASSERT_EQ(units.size(), 2);
  EXPECT_EQ(units[0].text, "first");
  EXPECT_EQ(units[1].text, "second..");
}

TEST(Image, ACutFatbinIsAnError) {
  const std::string whole = image("targets.fatbin");
  for (std::size_t size = 4; size < whole.size(); size += 7) EXPECT_THROW(read_units(whole.substr(0, size), 90), Error);
}

TEST(Image, DamageGivesUnitsOrAnError) {
  std::mt19937 random(1);
  for (const char* name : {"targets.fatbin", "lz4.fatbin", "lines.cubin"}) {
    const std::string whole = image(name);
    for (int trial = 0; trial < 1000; ++trial) {
      std::string damaged = whole;
      for (int count = 0; count < 4; ++count) damaged[random() % damaged.size()] = static_cast<char>(random());
      try {
        EXPECT_FALSE(read_units(damaged, 90).empty());
      } catch (const Error& error) {
        EXPECT_STRNE(error.what(), "");
      }
    }
  }
}

}  // namespace
}  // namespace warpsim::ptx
