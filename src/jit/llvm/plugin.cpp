#include "jit/llvm/plugin.hpp"

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <map>
#include <memory>
#include <stdexcept>

namespace warpsim::jit {
namespace {

constexpr const char* kTriple = "x86_64-unknown-linux-gnu";

/// Regions come with their loops unrolled and their lanes in vectors, so these few passes get nearly all there is.
constexpr const char* kPasses = "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,early-cse<memssa>,adce";

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, void (*)(Handle)>;

void require(LLVMErrorRef error) {
  if (error != nullptr)
    throw std::runtime_error(Owned<char*>(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage).get());
}

void require(LLVMBool failed, char* const& message) {
  if (failed != 0) throw std::runtime_error(Owned<char*>(message, LLVMDisposeMessage).get());
}

void initialise() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
}

LLVMTargetMachineRef machine_for(const char* processor) {
  static std::map<std::string, LLVMTargetMachineRef> machines;
  LLVMTargetMachineRef& machine = machines[processor];
  if (machine == nullptr) {
    initialise();
    LLVMTargetRef target = nullptr;
    char* message = nullptr;
    require(LLVMGetTargetFromTriple(kTriple, &target, &message), message);
    machine = LLVMCreateTargetMachine(target, kTriple, processor, "", LLVMCodeGenLevelDefault, LLVMRelocPIC,
                                      LLVMCodeModelSmall);
  }
  return machine;
}

std::string compile(const std::string& text, const char* processor) {
  LLVMTargetMachineRef machine = machine_for(processor);
  const Owned<LLVMContextRef> context(LLVMContextCreate(), LLVMContextDispose);
  LLVMModuleRef module = nullptr;  // the context owns it
  char* message = nullptr;
  LLVMMemoryBufferRef source = LLVMCreateMemoryBufferWithMemoryRange(text.c_str(), text.size(), "region", 1);
  require(LLVMParseIRInContext(context.get(), source, &module, &message), message);
  LLVMSetTarget(module, kTriple);
  LLVMSetModuleDataLayout(module,
                          Owned<LLVMTargetDataRef>(LLVMCreateTargetDataLayout(machine), LLVMDisposeTargetData).get());

  const Owned<LLVMPassBuilderOptionsRef> options(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  require(LLVMRunPasses(module, kPasses, machine, options.get()));
  LLVMMemoryBufferRef buffer = nullptr;
  require(LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &buffer), message);
  const Owned<LLVMMemoryBufferRef> object(buffer, LLVMDisposeMemoryBuffer);
  return {LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
}

void* link(std::string_view object, const char* function) {
  static LLVMOrcLLJITRef jit = nullptr;
  if (jit == nullptr) {
    initialise();
    require(LLVMOrcCreateLLJIT(&jit, nullptr));
  }
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), function);
  require(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), buffer));
  LLVMOrcExecutorAddress address = 0;
  require(LLVMOrcLLJITLookup(jit, &address, function));
  return reinterpret_cast<void*>(address);
}

}  // namespace
}  // namespace warpsim::jit

extern "C" {

[[gnu::visibility("default")]] extern const warpsim::jit::Plugin warpsim_llvm_plugin{warpsim::jit::compile,
                                                                                     warpsim::jit::link};

/// The program may exit while a region is being compiled, so nothing in this library is ever destroyed.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker's --wrap gives the name
int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) { return 0; }
}
