#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "support/kernels.hpp"

namespace warpsim::ir {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using warpsim::testing::kernel_from_ptx;
using warpsim::testing::module_from_ptx;

ptx::Unit unit(std::string name, const std::string& text) {
  return {".version 9.0 .target sm_90 .address_size 64 " + text, std::move(name)};
}

std::vector<std::uint32_t> words_of(const Module& module, std::string_view name) {
  const std::vector<std::uint64_t> addresses = {0x1122334455, 0x2000, 0x3000, 0x4000, 0x5000};
  const ModuleVariable& variable = module.variables()[module.find_variable(name).value()];
  std::vector<std::uint32_t> words(variable.bytes / 4);
  variable.initialise(std::as_writable_bytes(std::span(words)), addresses);
  return words;
}

const Function& function_named(const Kernel& kernel, std::string_view name) {
  return kernel.functions.at(std::ranges::find(kernel.functions, name, &Function::name) - kernel.functions.begin());
}

TEST(Module, InitialValues) {
  const auto module = module_from_ptx(R"(
      .global .u32 table[2][3] = {{1}, {2, 3}};
      .const .f32 unsized[] = {1, -0.5};
      .global .u64 pointer = generic(table) + 4;
      .global .u8 packed[4] = {9, 0xFF(generic(table)), 0xFF00(table + 256), 0xFF00(0x700)};
      .entry k() { .const .u32 inner = 5; })");
  EXPECT_THAT(words_of(*module, "table"), ElementsAre(1, 0, 0, 2, 3, 0));
  EXPECT_THAT(words_of(*module, "unsized"), ElementsAre(0x3F800000, 0xBF000000));
  EXPECT_THAT(words_of(*module, "pointer"), ElementsAre(0x22334459, 0x11));
  EXPECT_THAT(words_of(*module, "packed"), ElementsAre(0x07455509));
  EXPECT_THAT(words_of(*module, "inner"), ElementsAre(5));
  EXPECT_THAT([] { module_from_ptx(".global .u8 a[1] = {1, 2};"); },
              ThrowsMessage<Error>(HasSubstr("no more elements")));
}

TEST(Module, AnUnsupportedKernelSparesTheOthers) {
  const auto module = module_from_ptx(".entry bad() { frobnicate; } .entry good() { ret; }");
  EXPECT_THROW(module->kernel(*module->find_kernel("bad")), Error);
  EXPECT_EQ(module->kernel(*module->find_kernel("good"))->instructions.size(), 1);
}

TEST(Module, LinksExternWeakAndStaticNames) {
  const Module module(
      {unit("a", R"(.extern .func helper(); .extern .global .u32 shared_one; .global .u32 own = 1;
                                    .weak .func pick() { trap; }
                                    .visible .entry k() { .reg .b32 r; call helper; call pick; ld.u32 r, [own]; })"),
       unit("b", R"(.visible .global .u32 shared_one; .global .u32 own = 2; .visible .func pick() { ret; }
                                    .visible .func helper() { .reg .b32 r; ld.u32 r, [own]; })")});
  const auto kernel = module.kernel(0);
  EXPECT_EQ(module.variables().size(), 3);
  EXPECT_EQ(kernel->instructions[function_named(*kernel, "pick").first_pc].opcode, Opcode::Ret);
  ASSERT_EQ(kernel->variables.size(), 2);
  EXPECT_EQ(module.variables()[kernel->variables[0].module_index].initial[0], std::byte{1});
  EXPECT_EQ(module.variables()[kernel->variables[1].module_index].initial[0], std::byte{2});
  EXPECT_THAT([] { Module({unit("a", ".visible .func f() {}"), unit("b", ".visible .func f() {}")}); },
              ThrowsMessage<Error>("PTX line 1 of b: `f` is defined twice"));
}

TEST(Module, CallsThroughPointersReachTheFunctionsThatFit) {
  const auto kernel = kernel_from_ptx(R"(
      .func fits(.param .b32 a) { .param .b32 b; call fits, (b); }
      .func too_wide(.param .b64 a) {}
      .func never_named(.param .b32 a) {}
      .extern .func malloc(.param .b64 a);
      .global .u64 table[2] = {fits, too_wide};
      .entry k() { .reg .b64 d; .param .b32 a; .param .b64 b; P: .callprototype _ (.param .b32 _);
                   call d, (a), P; call malloc, (b); })");
  ASSERT_EQ(kernel->functions.size(), 3);
  EXPECT_TRUE(function_named(*kernel, "fits").recursive);
  EXPECT_FALSE(kernel->functions[0].recursive);
  EXPECT_EQ(function_named(*kernel, "malloc").kind, FunctionKind::External);
  EXPECT_EQ(kernel->stack_bytes, 32);
}

TEST(Module, RegisterArgumentsTravelThroughTheFrame) {
  const auto kernel = kernel_from_ptx(R"(
      .func (.reg .b32 twice) f(.reg .b32 x) { add.u32 twice, x, x; ret; }
      .entry k() { .reg .b32 r; call (r), f, (21); })");
  EXPECT_EQ(to_string(*kernel), R"(k:
L0:
  st.param::func.b32 [passed], 21
  call passed, f, passed
L2:
  ld.param::func.b32 r, [passed]
  exit
f:
L4:
  ld.param::func.b32 x, [passed]
  add.u32 twice, x, x
  st.param::func.b32 [passed], twice
  ret
)");
}

TEST(Module, LaysOutSharedMemoryAndParameters) {
  const auto kernel = kernel_from_ptx(R"(
      .shared .b8 first[3]; .shared .b8 unused[1000]; .extern .shared .align 64 .b8 dynamic[];
      .entry k(.param .u8 a, .param .align 8 .b8 b[12]) .maxntid 128 .reqnctapercluster 2, 2 {
        .shared .f64 second; .reg .b32 r; mov.u32 r, second; mov.u32 r, dynamic; mov.u32 r, first; })");
  std::map<std::string, unsigned> offsets;
  for (const Variable& variable : kernel->variables) offsets[variable.name] = variable.offset;
  EXPECT_EQ(offsets,
            (std::map<std::string, unsigned>{{"a", 0}, {"b", 8}, {"first", 0}, {"second", 8}, {"dynamic", 64}}));
  EXPECT_EQ(kernel->static_shared_bytes, 16);
  EXPECT_EQ(kernel->parameter_bytes, 20);
  EXPECT_EQ(kernel->bounds.max_threads, (Dim3{128, 1, 1}));
  EXPECT_EQ(kernel->bounds.required_cluster, (Dim3{2, 2, 1}));
}

}  // namespace
}  // namespace warpsim::ir
