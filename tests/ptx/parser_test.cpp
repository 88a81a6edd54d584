#include "ptx/parser.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <random>

#include "ptx/limits.hpp"

namespace warpsim::ptx {
namespace {

const std::string kHeader = ".version 8.8\n.target sm_90a, debug\n.address_size 64\n";

std::uint64_t value_of(std::string_view text) {
  Lexer lexer({text});
  const Constant value = parse_constant(lexer);
  EXPECT_TRUE(lexer.at(TokenKind::End)) << text;
  return value.bits;
}

/// "line: message"
std::string error_of(const std::string& text) {
  try {
    for (const Function& function : parse_outline(text).functions) parse_body(*function.body);
  } catch (const LineError& error) {
    return fmt::format("{}: {}", error.line(), error.what());
  }
  return "no error";
}

TEST(Constant, LiteralsAndOperators) {
  const std::pair<std::string_view, std::uint64_t> cases[] = {
      {"017", 15},
      {"0b101", 5},
      {"0xFFU", 255},
      {"0x1e+1", 31},
      {"0f3F800000", 0x3F800000},
      {"-0f3F800000", 0xBF800000},
      {"1.5e-1", std::bit_cast<std::uint64_t>(0.15)},
      {"1 + 2 * 3", 7},
      {"-7 / 2", -3},
      {"-8 >> 1", -4},
      {"(.u64)-8 >> 60", 15},
      {"-1 < 1", 1},
      {"-1 < 1U", 0},
      {"0 ? 1 : WARP_SZ", 32},
      {"!0 && ~0", 1},
  };
  for (const auto& [text, value] : cases) EXPECT_EQ(value_of(text), value) << text;
}

TEST(Constant, RandomSumsOfProductsAreCs) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 500; ++trial) {
    std::string text = "0";
    std::uint64_t sum = 0;
    for (int term = 0; term < 5; ++term) {
      const std::uint64_t a = random();
      const std::uint64_t b = random() % 1000;
      const bool subtracts = random() % 2 == 0;
      text += fmt::format("{}{:#x} * {}", subtracts ? " - " : "+", a, b);
      sum += subtracts ? -(a * b) : a * b;
    }
    EXPECT_EQ(value_of(text), sum) << text;
  }
}

TEST(Parser, OutlineLeavesBodiesUnread) {
  const std::string text = kHeader + R"(.file 1 "/home/ren\303\251e/a.cu", 1, 2
      .visible .global .attribute(.managed) .align 8 .u32 a[2][3] = {{1}, {2}}, b;
      .weak .entry k(.param .u64 .ptr .global .align 16 p) .maxntid 64, 2 { not " } " /* } */ PTX at all }
      .section .debug_str { $L: .b8 1 })";
  const Outline outline = parse_outline(text);
  EXPECT_EQ(std::tuple(outline.version, outline.target, outline.debug), std::tuple(88, 90, true));
  EXPECT_EQ(outline.files.at(1), "/home/renée/a.cu");
  ASSERT_EQ(outline.variables.size(), 2);
  EXPECT_TRUE(outline.variables[1].managed);
  EXPECT_THAT(outline.variables[0].dimensions, testing::ElementsAre(2, 3));
  EXPECT_EQ(outline.functions.at(0).parameters.at(0).alignment, 0);
  EXPECT_THAT(outline.functions[0].attributes.at(0).values, testing::ElementsAre(64, 2));
  EXPECT_EQ(outline.functions[0].body->line, 6);
}

TEST(Parser, ErrorsNameTheLine) {
  EXPECT_EQ(error_of("int main() {}"), "1: expected `.version`, with which PTX begins, but found `int`");
  EXPECT_EQ(error_of(kHeader + ".entry k() {\n"), "4: this `{` is never closed");
  EXPECT_EQ(error_of(kHeader + ".entry k() {\n/*\n*/ add.u32 a, b c;\n}"), "6: expected `;`, but found `c`");
  EXPECT_EQ(error_of(kHeader + ".entry k() { mov.u32 a, 1/0; }"), "4: a constant is divided by zero");
  EXPECT_EQ(error_of(kHeader + ".global .align 3 .b8 a;"), "4: the alignment 3 is not a power of two");
  EXPECT_THAT(error_of(kHeader + ".entry k() { mov.u64 a, 18446744073709551616; }"), testing::HasSubstr("64 bits"));
}

TEST(Parser, NestingHasALimit) {
  const auto nested = [](char open, std::string_view inner, char close, std::size_t depth) {
    return std::string(depth, open) + std::string(inner) + std::string(depth, close);
  };
  EXPECT_EQ(error_of(kHeader + ".entry k()" + nested('{', "", '}', kMaxNesting)), "no error");
  EXPECT_EQ(error_of(kHeader + ".entry k()" + nested('{', "", '}', 1'000'000)), "4: braces nest more than 256 deep");
  EXPECT_EQ(error_of(kHeader + ".entry k() { mov.u32 a, " + nested('(', "1", ')', 1'000'000) + "; }"),
            "4: an expression nests more than 256 deep");
}

TEST(Parser, BlanksAndCommentsChangeNothing) {
  const std::vector<std::string> tokens = {
      "{", "@", "!", "p", "ld.shared::cta.v2.u32", "{", "a", ",", "_", "}", ",", "[", "b", "+", "-", "8", "]",
      ";", "L", ":", "}"};
  const std::vector<std::string> gaps = {" ", "\t", "\r\n", " /* ; } */ ", " // }\r\n"};
  std::mt19937 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    std::string text = "\xEF\xBB\xBF" + kHeader + ".entry k()";
    for (const std::string& token : tokens) text += gaps[random() % gaps.size()] + token;
    const Block body = parse_body(*parse_outline(text).functions.at(0).body);
    ASSERT_EQ(body.statements.size(), 2) << text;
    const auto& load = std::get<Instruction>(body.statements[0]);
    EXPECT_EQ(load.mnemonic, "ld.shared::cta.v2.u32");
    EXPECT_TRUE(load.guard->negated);
    EXPECT_EQ(load.operands.at(1).elements.at(0).value.bits, static_cast<std::uint64_t>(-8));
    EXPECT_EQ(load.line, 1 + std::count(text.begin(), text.begin() + text.find("ld."), '\n'));
  }
}

}  // namespace
}  // namespace warpsim::ptx
