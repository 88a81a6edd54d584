#include "ptx/device_runtime.hpp"

#include <cstring>
#include <string_view>

namespace warpsim::ptx {
namespace {

constexpr std::string_view kPrivateCall = "__cuda_syscall_CGS_get_intrinsic_handle";

// A cooperative launch has its workspace's address in two environment registers, and the barrier's word at offset 4.
// Each block adds 1 to that word, but the first adds what brings the sum to 2^31, so the top bit flips with the last.
constexpr std::string_view kReplacement = R"(.version 8.0
.target sm_70
.address_size 64

.visible .func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope) {
  .reg .b32 %low, %high;
  mov.u32 %high, %envreg1;
  mov.u32 %low, %envreg2;
  st.param.v2.b32 [handle], {%low, %high};
}

.visible .func (.param .b32 error) cudaCGSynchronize(.param .b64 handle, .param .b32 flags) {
  .reg .pred %p;
  .reg .b32 %x, %y, %z, %step, %before, %now;
  .reg .b64 %workspace;
  ld.param.b64 %workspace, [handle];
  setp.eq.b64 %p, %workspace, 0;
  @%p trap;
  barrier.sync 0;

  mov.u32 %x, %tid.x;
  mov.u32 %y, %tid.y;
  mov.u32 %z, %tid.z;
  lop3.b32 %x, %x, %y, %z, 0xFE;
  setp.ne.b32 %p, %x, 0;
  @%p bra DONE;

  mov.u32 %x, %nctaid.x;
  mov.u32 %y, %nctaid.y;
  mov.u32 %z, %nctaid.z;
  mul.lo.u32 %x, %x, %y;
  mul.lo.u32 %x, %x, %z;
  sub.u32 %step, 0x80000001, %x;
  mov.u32 %x, %ctaid.x;
  mov.u32 %y, %ctaid.y;
  mov.u32 %z, %ctaid.z;
  lop3.b32 %x, %x, %y, %z, 0xFE;
  setp.eq.b32 %p, %x, 0;
  selp.b32 %step, %step, 1, %p;
  atom.add.release.gpu.u32 %before, [%workspace+4], %step;
WAIT:
  ld.acquire.gpu.u32 %now, [%workspace+4];
  xor.b32 %now, %now, %before;
  setp.ge.s32 %p, %now, 0;
  @%p bra WAIT;

DONE:
  barrier.sync 0;
  st.param.b32 [error], 0;
}

.alias cudaCGSynchronizeGrid, cudaCGSynchronize;
.extern .func (.param .b32 error) cudaCGSynchronizeGrid(.param .b64 handle, .param .b32 flags);
)";

}  // namespace

void replace_device_runtime(Unit& unit) {
  if (memmem(unit.text.data(), unit.text.size(), kPrivateCall.data(), kPrivateCall.size()) == nullptr) return;
  unit.text = kReplacement;
  unit.name = "the device runtime";
}

}  // namespace warpsim::ptx
