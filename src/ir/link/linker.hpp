#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/module.hpp"
#include "ptx/syntax.hpp"

namespace warpsim::ir {

/// A function or a variable of the module, whichever units name it.
struct Symbol {
  std::uint32_t unit = 0;  // where it is defined, or else first declared
  const ptx::Function* function = nullptr;
  const ptx::Declaration* variable = nullptr;
  std::uint64_t address = 0;                  // of a function
  std::optional<std::uint32_t> module_index;  // of a global or constant variable that is defined

  bool is_defined() const {
    return function != nullptr ? function->body.has_value() : variable->linkage != ptx::Linkage::Extern;
  }
  ptx::Linkage linkage() const { return function != nullptr ? function->linkage : variable->linkage; }
  std::string_view name() const { return function != nullptr ? function->name : variable->name; }
};

/// Resolves the names of several units, and lays out their global and constant variables.
class Linker {
 public:
  explicit Linker(std::vector<ptx::Unit> units);

  const std::vector<ptx::Unit>& units() const { return units_; }
  const ptx::Outline& outline(std::uint32_t unit) const { return outlines_[unit]; }
  const std::vector<ModuleVariable>& variables() const { return variables_; }
  const std::vector<const Symbol*>& entries() const { return entries_; }

  /// What `name` means in a unit, outside its functions; null if nothing.
  const Symbol* find(std::uint32_t unit, std::string_view name) const;

  /// The symbol of a global or constant variable that a function's body declares.
  const Symbol& find_inner(const ptx::Declaration& declaration) const;

  /// The functions that a call through a pointer may reach. The first call reads all the module's code.
  const std::vector<const Symbol*>& address_taken_functions() const;

  /// "PTX line 12", with the unit's name if there are several.
  std::string describe_line(std::uint32_t unit, std::uint32_t line) const;

 private:
  using Table = std::unordered_map<std::string_view, Symbol*>;

  template <class Step>
  void for_each_unit(Step step);
  void declare(const Symbol& symbol);
  void declare_aliases(std::uint32_t unit);
  void number_functions();
  void declare_inner_variables(const Symbol& function);
  void allocate(Symbol& symbol);
  void initialise(const Symbol& symbol);
  void find_address_taken_functions() const;

  std::vector<ptx::Unit> units_;
  std::vector<ptx::Outline> outlines_;
  std::deque<Symbol> symbols_;
  std::vector<Table> private_names_;  // for each unit
  Table public_names_;
  std::deque<ptx::Declaration> inner_declarations_;
  std::unordered_map<const char*, const Symbol*> inner_symbols_;  // by where the name stands in the text
  std::vector<ModuleVariable> variables_;
  std::vector<const Symbol*> entries_;
  mutable std::once_flag address_taken_once_;
  mutable std::vector<const Symbol*> address_taken_;
};

}  // namespace warpsim::ir
