#include "ir/module.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <unordered_map>

#include "base/error.hpp"
#include "ir/decode/kernel_builder.hpp"
#include "ir/link/linker.hpp"

namespace warpsim::ir {
namespace {

using Index = std::unordered_map<std::string_view, std::size_t>;

std::optional<std::size_t> look_up(const Index& index, std::string_view name) {
  const auto found = index.find(name);
  return found != index.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

void ModuleVariable::initialise(std::span<std::byte> memory, std::span<const std::uint64_t> addresses) const {
  std::ranges::copy(initial, memory.begin());
  for (const Relocation& relocation : relocations) {
    const std::uint64_t base = relocation.variable ? addresses[*relocation.variable] : 0;
    const std::uint64_t value = (base + relocation.addend) >> relocation.shift;
    std::memcpy(&memory[relocation.offset], &value, relocation.bytes);
  }
}

struct Module::State {
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<const Kernel> kernel;
  };

  explicit State(std::vector<ptx::Unit> units) : linker(std::move(units)), slots(linker.entries().size()) {
    for (const Symbol* entry : linker.entries()) {
      kernel_index.emplace(entry->name(), kernel_names.size());
      kernel_names.emplace_back(entry->name());
    }
    for (std::size_t index = 0; index < linker.variables().size(); ++index) {
      variable_index.emplace(linker.variables()[index].name, index);
    }
  }

  Linker linker;
  std::vector<Slot> slots;
  std::vector<std::string> kernel_names;
  Index kernel_index;
  Index variable_index;
};

Module::Module(std::vector<ptx::Unit> units) : state_(std::make_unique<State>(std::move(units))) {}
Module::~Module() = default;

std::span<const ModuleVariable> Module::variables() const { return state_->linker.variables(); }
std::span<const std::string> Module::kernel_names() const { return state_->kernel_names; }
std::span<const ptx::Unit> Module::units() const { return state_->linker.units(); }

std::optional<std::size_t> Module::find_variable(std::string_view name) const {
  return look_up(state_->variable_index, name);
}

std::optional<std::size_t> Module::find_kernel(std::string_view name) const {
  return look_up(state_->kernel_index, name);
}

std::optional<std::size_t> Module::find_kernel_at(std::uint64_t address) const {
  const std::vector<const Symbol*>& entries = state_->linker.entries();
  const auto found = std::ranges::find(entries, address, &Symbol::address);
  return found != entries.end() ? std::optional<std::size_t>(found - entries.begin()) : std::nullopt;
}

std::shared_ptr<const Kernel> Module::kernel(std::size_t index) const {
  State::Slot& slot = state_->slots.at(index);
  const std::scoped_lock lock(slot.mutex);
  if (!slot.kernel)
    slot.kernel = std::make_shared<Kernel>(build_kernel(state_->linker, *state_->linker.entries()[index]));
  return slot.kernel;
}

}  // namespace warpsim::ir
