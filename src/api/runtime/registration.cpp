// What nvcc's generated code calls before `main`, to tie the host's symbols to the device's. None of it starts warpsim.

#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "api/runtime/conversions.hpp"
#include "device/context.hpp"
#include "device/module.hpp"
#include "device/system.hpp"
#include "memory/address_space.hpp"

namespace warpsim::api::runtime {
namespace {

struct Symbol {
  std::shared_ptr<device::Library> library;
  std::string name;
  std::shared_ptr<device::Kernel> kernel;  ///< Null for a variable.
};

/// Its address is the handle that the program holds.
struct Binary {
  std::shared_ptr<device::Library> library;
  std::vector<const void*> symbols;
  std::map<void**, std::string> managed;  ///< The host reaches a managed variable through a pointer.
};

struct Registry {
  std::mutex mutex;
  std::unordered_map<const void*, Symbol> symbols;
};

Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

Binary& binary_of(void** handle) { return *reinterpret_cast<Binary*>(handle); }

void register_symbol(void** handle, const void* host, const char* name, bool is_kernel) {
  Binary& binary = binary_of(handle);
  Symbol symbol{binary.library, name, is_kernel ? binary.library->kernel(name) : nullptr};
  const std::scoped_lock lock(registry().mutex);
  if (registry().symbols.emplace(host, std::move(symbol)).second) binary.symbols.push_back(host);
}

std::shared_ptr<device::Kernel> registered_kernel(const void* stub) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().symbols.find(stub);
  return found == registry().symbols.end() ? nullptr : found->second.kernel;
}

memory::Range variable_of(const void* host) {
  device::Context& current = context();
  std::unique_lock lock(registry().mutex);
  if (const auto found = registry().symbols.find(host); found != registry().symbols.end() && !found->second.kernel) {
    const Symbol symbol = found->second;
    lock.unlock();
    return symbol.library->module_in(current)->variable(symbol.name);
  }
  const auto managed = device::System::get().memory().allocation_at(memory::address_of(host));
  device::require(managed && managed->kind == memory::Kind::Managed && !managed->name.empty(),
                  device::Status::InvalidSymbol);
  return managed->range;
}

}  // namespace

std::shared_ptr<device::Function> function_of(const void* kernel) {
  device::require(kernel != nullptr, device::Status::InvalidDeviceFunction);
  if (auto function = device::find_function(kernel, context())) return function;
  const auto registered = registered_kernel(kernel);
  device::require(registered != nullptr, device::Status::InvalidHandle);
  return registered->function_in(context());
}

const void* stub_of(const device::Function& function) {
  const std::scoped_lock lock(registry().mutex);
  for (const auto& [stub, symbol] : registry().symbols) {
    if (symbol.library.get() == &function.module().library() && symbol.name == function.name()) return stub;
  }
  return nullptr;
}

std::uint64_t symbol_address(const void* symbol, std::size_t offset, std::size_t bytes) {
  const memory::Range variable = variable_of(symbol);
  if (memory::Range{0, variable.size}.contains(offset, bytes)) return variable.begin + offset;
  device::check_rows({variable.begin + offset}, {bytes}, true, true);  // so that the checker hears of it
  throw device::Failure(device::Status::InvalidValue);
}

}  // namespace warpsim::api::runtime

using namespace warpsim;
using namespace warpsim::api::runtime;

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.

WARPSIM_API void** __cudaRegisterFatBinary(void* wrapper) {
  return reinterpret_cast<void**>(new Binary{device::Library::load_when_needed(wrapper)});
}

WARPSIM_API void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

WARPSIM_API void __cudaUnregisterFatBinary(void** handle) {
  if (device::System::forked()) return;  // its locks may have been held at the fork
  const std::unique_ptr<Binary> binary(&binary_of(handle));
  {
    const std::scoped_lock lock(registry().mutex);
    for (const void* symbol : binary->symbols) registry().symbols.erase(symbol);
  }
  call([&] { binary->library->unload(); });
}

WARPSIM_API void __cudaRegisterFunction(void** handle, const char* stub, char* /*function*/, const char* name) {
  register_symbol(handle, stub, name, true);
}

WARPSIM_API void __cudaRegisterVar(void** handle, char* host, char* /*address*/, const char* name) {
  register_symbol(handle, host, name, false);
}

WARPSIM_API void __cudaRegisterManagedVar(void** handle, void** pointer, char* /*address*/, const char* name) {
  register_symbol(handle, pointer, name, false);
  binary_of(handle).managed[pointer] = name;
}

/// The host is about to use a managed variable for the first time.
WARPSIM_API char __cudaInitModule(void** handle) {
  const cudaError_t error = call([&] {
    const Binary& binary = binary_of(handle);
    const auto module = binary.library->module_in(context());
    for (const auto& [pointer, name] : binary.managed) *pointer = memory::host_pointer(module->variable(name).begin);
  });
  return error == cudaSuccess ? 1 : 0;
}

WARPSIM_API cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  return call([&] {
    const auto registered = registered_kernel(stub);
    device::require(registered != nullptr, device::Status::InvalidDeviceFunction);
    argument(kernel) = reinterpret_cast<cudaKernel_t>(registered.get());
  });
}

// NOLINTEND(bugprone-reserved-identifier)

WARPSIM_API cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* stub) { return __cudaGetKernel(kernel, stub); }

WARPSIM_API cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return call([&] { argument(pointer) = memory::host_pointer(variable_of(symbol).begin); });
}

WARPSIM_API cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return call([&] { argument(bytes) = variable_of(symbol).size; });
}
