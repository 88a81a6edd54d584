#include "device/module.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "device/allocations.hpp"
#include "device/context.hpp"
#include "device/handles.hpp"
#include "device/queue/scheduler.hpp"
#include "device/system.hpp"
#include "gpu/card.hpp"
#include "ir/module.hpp"
#include "memory/arena.hpp"
#include "ptx/image.hpp"

namespace warpsim::device {
namespace {

std::shared_ptr<const ir::Module> read_image(const void* image) {
  std::vector<ptx::Unit> units;
  try {
    units = ptx::read_units_at(image, System::get().card().capability.number());
  } catch (const ptx::NoPtxError& error) {
    throw Failure(Status::NoBinaryForGpu, "{}", error.what());
  } catch (const Error& error) {
    throw Failure(Status::InvalidImage, "{}", error.what());
  }
  return std::make_shared<ir::Module>(std::move(units));
}

memory::Kind kind_of(const ir::ModuleVariable& variable) {
  if (variable.managed) return memory::Kind::Managed;
  return variable.space == ir::Space::Const ? memory::Kind::Constant : memory::Kind::Variable;
}

}  // namespace

std::shared_ptr<Function> Kernel::function_in(Context& context) const {
  return library_->module_in(context)->function(name_);
}

std::shared_ptr<Library> Library::create(Reader reader) {
  auto library = std::make_shared<Library>(std::move(reader));
  Handles<Library>::add(library);
  return library;
}

std::shared_ptr<Library> Library::load_when_needed(const void* image) {
  return create([image] { return read_image(image); });
}

std::shared_ptr<Library> Library::load(const void* image) {
  require(image != nullptr);
  auto library = std::make_shared<Library>([image] { return read_image(image); });
  library->code();
  Handles<Library>::add(library);
  return library;
}

void Library::unload() {
  const auto self = Handles<Library>::remove(this);
  std::unique_lock lock(mutex_);
  const auto kernels = std::exchange(kernels_, {});
  const auto modules = std::exchange(modules_, {});
  reader_ = []() -> std::shared_ptr<const ir::Module> { throw Failure(Status::InvalidHandle); };
  lock.unlock();

  for (const auto& [name, kernel] : kernels) Handles<Kernel>::remove(kernel.get());
  for (const auto& [context, module] : modules) {
    module->context().forget(module.get());
    module->unload();
  }
}

std::shared_ptr<const ir::Module> Library::code() {
  const std::scoped_lock lock(mutex_);
  try {
    if (!code_) code_ = reader_();
  } catch (const Error& error) {
    throw Failure(Status::InvalidPtx, "{}", error.what());
  }
  return code_;
}

std::vector<std::string> Library::kernel_names() {
  const auto names = code()->kernel_names();
  return {names.begin(), names.end()};
}

std::shared_ptr<Kernel> Library::kernel(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  auto& kernel = kernels_[name];
  if (!kernel) {
    kernel = std::make_shared<Kernel>(shared_from_this(), name);
    Handles<Kernel>::add(kernel);
  }
  return kernel;
}

std::shared_ptr<Module> Library::module_in(Context& context) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = modules_.find(&context); found != modules_.end()) return found->second;

  auto module = std::make_shared<Module>(shared_from_this(), context);
  modules_[&context] = module;
  context.on_reset(Handles<Module>::add(module), [module] {
    Library& library = module->library();
    const std::scoped_lock reset_lock(library.mutex_);
    if (library.modules_.erase(&module->context()) == 1) module->unload();
  });
  return module;
}

Module::Module(std::shared_ptr<Library> library, Context& context)
    : library_(std::move(library)), context_(context.shared_from_this()), code_(library_->code()) {
  load_variables();
}

void Module::load_variables() {
  const auto variables = code_->variables();
  std::vector<std::size_t> fresh;
  for (const ir::ModuleVariable& variable : variables) {
    const std::size_t index = addresses_.size();
    if (library_->managed_.contains(index)) {
      addresses_.push_back(library_->managed_[index]);
      continue;
    }
    addresses_.push_back(
        allocate(*context_, kind_of(variable), std::max<std::uint64_t>(variable.bytes, 1), 0, variable.name));
    if (variable.managed) library_->managed_[index] = addresses_.back();
    fresh.push_back(index);
  }
  for (const std::size_t index : fresh) {
    const std::span bytes(memory::host_pointer(addresses_[index]), variables[index].bytes);
    if (bytes.size() < memory::kGranule) std::ranges::fill(bytes, std::byte{});  // larger ones get untouched pages
    variables[index].initialise(bytes, addresses_);
  }
}

void Module::unload() {
  std::unique_lock lock(mutex_);
  const auto functions = std::exchange(functions_, {});
  lock.unlock();
  for (const auto& [name, function] : functions) Handles<Function>::remove(function.get());

  const auto self = Handles<Module>::remove(this);
  if (addresses_.empty() || System::get().scheduler().cancelled()) return;
  context_->drain();
  for (std::size_t index = 0; index < addresses_.size(); ++index) {
    if (!code_->variables()[index].managed) release(addresses_[index]);
  }
}

std::shared_ptr<Function> Module::function(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = functions_.find(name); found != functions_.end()) return found->second;
  require(!name.empty());
  require(code_->find_kernel(name).has_value(), Status::NotFound);
  auto function = std::make_shared<Function>(shared_from_this(), name);
  Handles<Function>::add(function);
  return functions_[name] = function;
}

memory::Range Module::variable(std::string_view name) const {
  const auto index = code_->find_variable(name);
  require(index.has_value(), Status::NotFound);
  return {addresses_[*index], code_->variables()[*index].bytes};
}

std::shared_ptr<Function> find_function(const void* handle, Context& context) {
  if (const auto kernel = Handles<Kernel>::find(handle)) return kernel->function_in(context);
  return Handles<Function>::find(handle);
}

}  // namespace warpsim::device
