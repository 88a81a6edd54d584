// The errors that docs/numerics.md states, against the host's double-precision library.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "support/rig.hpp"

namespace warpsim::exec {
namespace {

struct Approximation {
  const char* opcode;
  double (*exact)(double);
  double low;
  double high;
  double ulps;
  double absolute = 0;  ///< Allowed besides.
};

const Approximation kApproximations[] = {
    {"ex2", [](double x) { return std::exp2(x); }, -140, 127, 1},
    {"ex2", [](double x) { return std::exp2(x); }, -1, 1, 1},
    {"lg2", [](double x) { return std::log2(x); }, 0.5, 2, 0, 0x1p-23},
    {"lg2", [](double x) { return std::log2(x); }, 2, 40, 1.5},
    {"lg2", [](double x) { return std::log2(x); }, 1e-42, 1e-37, 1.5},
    {"sin", [](double x) { return std::sin(x); }, -315, 315, 0, 0x1p-24},
    {"cos", [](double x) { return std::cos(x); }, -315, 315, 0, 0x1p-24},
    {"tanh", [](double x) { return std::tanh(x); }, -10, 10, 32},
    {"tanh", [](double x) { return std::tanh(x); }, -0.1, 0.1, 32},
    {"rsqrt", [](double x) { return 1 / std::sqrt(x); }, 1, 4, 1.5},
};

TEST(Approximations, StayNearTheTrueValue) {
  constexpr auto kCount = unsigned{testing::Rig::kWords};
  for (const auto& [opcode, exact, low, high, ulps, absolute] : kApproximations) {
    testing::Rig rig("ld.global.f32 %f0, [%d1];" + std::string(opcode) +
                     ".approx.f32 %f1, %f0; st.global.f32 [%d1], %f1;");
    rig.launch.grid = {kCount / 32};
    const auto operand = [&, first = low, last = high](unsigned n) {
      return float(std::lerp(first, last, double(n) / kCount));
    };
    for (unsigned n = 0; n < kCount; ++n) rig.words()[n] = std::bit_cast<std::uint32_t>(operand(n));
    const auto results = rig.run(kCount);
    for (unsigned n = 0; n < kCount; ++n) {
      const double wanted = exact(operand(n));
      const double ulp = std::ldexp(1, std::max(std::ilogb(wanted), -126) - 23);
      ASSERT_NEAR(std::bit_cast<float>(results[n]), wanted, ulps * ulp + absolute) << opcode << " of " << operand(n);
    }
  }
}

}  // namespace
}  // namespace warpsim::exec
