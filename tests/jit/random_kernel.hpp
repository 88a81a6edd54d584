#pragma once

#include <fmt/format.h>

#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::testing {

/// The body of a kernel for a Rig: arithmetic on a few registers of each type, accesses of every shape, and nested
/// branches and loops, some of which diverge. It has no race, and at its end it stores every register.
class RandomKernel {
 public:
  static constexpr unsigned kMostThreads = 256;

  explicit RandomKernel(unsigned seed) : random_(seed) {
    text_ =
        ".shared .align 16 .u32 tile[512]; mov.u32 %r2, tile; mad.lo.u32 %r3, %r0, 16, %r2;"
        "mad.wide.u32 %d2, %r1, 16, %d0; mad.wide.u32 %d3, %r1, 128, %d0; st.shared.v4.u32 [%r3], {1, 2, 3, 4};\n";
    for (unsigned n = 10; n < 10 + kRegisters; ++n) {
      text_ += fmt::format(
          "mov.u32 %r{0}, {1}; mad.wide.s32 %d{0}, %r{0}, 3, 5; cvt.u16.u32 %h{0}, %r{0}; ld.global.f32 %f{0}, "
          "[%d1+{2}];"
          "cvt.f64.f32 %fd{0}, %f{0}; setp.lt.u32 %p{0}, %r{0}, 20;\n",
          n, pick({"%r0", "%r1", "%tid.x", "%tid.y", "%ctaid.x", "%laneid", "7"}), 4 * n);
    }
    statements(0, seed % 2 == 0 ? 30 : 8);
    for (unsigned n = 0; n < kRegisters; ++n) {
      text_ += fmt::format(
          "st.global.u64 [%d3+{1}], %d{0}; st.global.f64 [%d3+{2}], %fd{0}; st.global.u32 [%d3+{3}], %r{0};"
          "st.global.f32 [%d3+{4}], %f{0}; st.global.u16 [%d3+{5}], %h{0}; @%p{0} st.global.u8 [%d3+{6}], 1;\n",
          10 + n, kResults + 32 * n, kResults + 32 * n + 8, kResults + 32 * n + 16, kResults + 32 * n + 20,
          kResults + 32 * n + 24, kResults + 32 * n + 28);
    }
  }

  const std::string& text() const { return text_; }

 private:
  static constexpr unsigned kRegisters = 4;
  static constexpr unsigned kResults = 16384;  ///< Below it are inputs, and from 8192 on each thread's own cells.

  /// Lower case is a register, upper case a register or a constant: r, d, h, f, x (f64) and p. `(a|b)` is a choice.
  static constexpr std::array kForms{
      "(add|sub|mul.lo|min|max|mul.hi).(s32|u32) $r, $R, $R",
      "(add|sub|mul.lo|min|max).(s64|u64) $d, $D, $D",
      "(add|sub|mul.lo|min|max).(s16|u16) $h, $h, $H",
      "(div|rem).(s32|u32) $r, $r, $R",
      "(neg|abs).s32 $r, $r",
      "mad.lo.s32 $r, $r, $R, $R",
      "mul.wide.(s32|u32) $d, $r, $R",
      "mad.wide.(s32|u32) $d, $r, $R, $d",
      "mul.wide.(s16|u16) $r, $h, $H",
      "(and|or|xor).b32 $r, $r, $R",
      "(and|or|xor).pred $p, $p, $p",
      "not.(b32 $r, $r|pred $p, $p)",
      "(shl.b32|shr.u32|shr.s32) $r, $r, $R",
      "(shl.b64|shr.u64|shr.s64) $d, $d, $R",
      "shf.(l|r).(wrap|clamp).b32 $r, $r, $r, $R",
      "cvt.(s64|u64).(s32|u32|s16|u8) $d, $r",
      "cvt.(u32|s32|s16|u8|s8).(u64|s32|s8) $r, $d",
      "cvt.rn.f32.(s32 $f, $r|u32 $f, $r|u64 $f, $d|s16 $f, $h)",
      "cvt.rn.f64.(s32 $x, $r|s64 $x, $d)",
      "cvt.rzi.s32.f32 $r, $f",
      "mov.b32 ($r, $f|$f, $r|$f, $F|$r, $R|$r, %tid.x)",
      "mov.b64 ($d, $x|$x, $d)",
      "(add|sub|mul|div.rn|min|add.ftz|mul.rz).f32 $f, $F, $F",
      "(add|sub|mul|div.rn).f64 $x, $X, $X",
      "fma.rn.(f32 $f, $f, $F, $F|f64 $x, $x, $X, $X)",
      "(neg|abs|sqrt.rn|rcp.rn).(f32 $f, $f|f64 $x, $x)",
      "setp.(eq|ne|lt|le|gt|ge).(s32 $p, $r, $R|u32 $p, $r, $R|s64 $p, $d, $D|u16 $p, $h, $H)",
      "setp.(eq|ne|lt|geu|neu|num|nan).(f32 $p, $f, $F|f64 $p, $x, $X)",
      "selp.(b32 $r, $R, $R|f32 $f, $F, $F|b64 $d, $D, $D), $p",
      "@(!|)$p add.u32 $r, $r, $R",
      "ld(.global|).(u32 $r|s16 $r|u8 $d|s32 $d|f32 $f), [(%d0|%d1|%d2)+(0|4|64)]",
      "ld.global.(v4.u32 {%r10, %r11, %r12, %r13}|v2.f64 {%fd10, %fd11}), [(%d0|%d2)+(0|16)]",
      "st(.global|).(u32 [%d1+12288], $r|f32 [%d1+12288], $f|v4.u32 [%d2+8192], {$r, $r, $r, $r}|v2.u64 [%d2+8192], "
      "{$d, $d})",
      "ld.global.u32 $r, [%d1+12288]",
      "and.b32 %r4, $r, 255; mad.wide.u32 %d4, %r4, 16, %d0; ld(.global|).(u32 $r|u64 $d|s32 $d|u8 $r|v2.f32 {%f10, "
      "%f11}), [%d4+(0|8)]",
      "and.b32 %r4, $r, 12; add.u32 %r4, %r4, %r3; (st.shared.u32 [%r4], $r|ld.shared.u32 $r, [%r4])",
      "st.shared.(v4.f32 [%r3], {$f, $f, $f, $f}|u32 [%r3+4], $r)",
      "ld.shared.(v2.u64 {%d10, %d11}, [%r3]|u32 $r, [%r3+4])",
      "activemask.b32 %r4; vote.sync.ballot.b32 $r, $p, %r4",
  };

  unsigned below(std::size_t bound) { return random_() % bound; }
  std::string_view pick(const std::vector<std::string_view>& choices) { return choices[below(choices.size())]; }

  std::string operand(char kind) {
    if (std::isupper(kind) != 0 && below(2) == 0) {
      if (kind == 'F') return std::string(pick({"0f00000000", "0fBFC00000", "0f7F800000", "0fFFC12345", "0f00000001"}));
      if (kind == 'X') return std::string(pick({"0d0000000000000000", "0dFFF0000000000000", "0d7FF0000000000123"}));
      return std::string(kind == 'H' ? pick({"1", "-3", "0x7fff"})
                                     : pick({"0", "1", "4", "-1", "-20", "33", "0x7ffffff0"}));
    }
    const char lower = static_cast<char>(std::tolower(kind));
    return fmt::format("%{}{}", lower == 'x' ? "fd" : std::string(1, lower), 10 + below(kRegisters));
  }

  std::string expand(std::string form) {
    for (std::size_t open = 0; (open = form.find('(')) != std::string::npos;) {
      const std::size_t close = form.find(')', open);
      std::vector<std::string_view> choices;
      for (std::size_t from = open + 1, to = 0; from <= close; from = to + 1) {
        to = std::min(form.find('|', from), close);
        choices.push_back(std::string_view(form).substr(from, to - from));
      }
      form.replace(open, close + 1 - open, std::string(pick(choices)));
    }
    for (std::size_t at = 0; (at = form.find('$')) != std::string::npos;) form.replace(at, 2, operand(form[at + 1]));
    return form + ";\n";
  }

  void statements(unsigned depth, unsigned count) {
    for (; count > 0; --count) {
      const unsigned kind = below(depth < 2 ? 24 : 21);
      const unsigned label = labels_++;
      if (kind == 21 || kind == 22) {
        text_ += expand(fmt::format("@(!|)$p bra L{}", label));
        statements(depth + 1, 1 + below(6));
        if (kind == 22) {
          text_ += fmt::format("bra E{0}; L{0}: ", label);
          statements(depth + 1, 1 + below(3));
        }
        text_ += fmt::format("{}{}: ", kind == 22 ? 'E' : 'L', label);
      } else if (kind == 23) {
        const unsigned counter = 20 + depth;
        text_ += expand(fmt::format("and.b32 %r{}, $R, 3; L{}: mov.u32 %r5, 0", counter, label));
        statements(depth + 1, 1 + below(6));
        text_ += fmt::format("sub.s32 %r{0}, %r{0}, 1; setp.gt.s32 %p0, %r{0}, 0; @%p0 bra L{1};\n", counter, label);
      } else {
        text_ += kind == 0 && depth == 0 ? "bar.sync 0;\n" : expand(kForms[below(kForms.size())]);
      }
    }
  }

  std::minstd_rand random_;
  std::string text_;
  unsigned labels_ = 0;
};

}  // namespace warpsim::testing
