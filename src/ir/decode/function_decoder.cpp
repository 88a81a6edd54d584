#include "ir/decode/function_decoder.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "ir/decode/layout.hpp"
#include "ir/decode/operands.hpp"
#include "ir/decode/source_lines.hpp"
#include "ir/link/storage.hpp"
#include "ptx/limits.hpp"
#include "ptx/parser.hpp"

namespace warpsim::ir {
namespace {

using Written = ptx::Operand::Kind;

/// A value that a call passes in a register, and the variable of the frame that it travels through.
struct Transfer {
  Operand value;
  Operand variable;
};

class FunctionDecoder {
 public:
  FunctionDecoder(KernelBuilder& builder, const Symbol& symbol, std::uint32_t index)
      : builder_(builder),
        kernel_(builder.kernel()),
        symbol_(symbol),
        index_(index),
        scopes_(builder, symbol.unit, index),
        lines_(builder, builder.linker().outline(symbol.unit)),
        line_(symbol.function->line) {}

  void decode() {
    try {
      decode_body(ptx::parse_body(*symbol_.function->body));
    } catch (const ptx::LineError& error) {
      fail(error.line(), error.what());
    } catch (const Error& error) {
      fail(line_, error.what());
    }
  }

 private:
  [[noreturn]] void fail(std::uint32_t line, std::string_view message) const {
    const std::string place = builder_.linker().describe_line(symbol_.unit, line);
    const SourceLocation location = lines_.current();
    if (!location.known()) throw Error("{}: {}", place, message);
    throw Error("{}:{} ({}): {}", kernel_.files[location.file], location.line, place, message);
  }

  bool is_entry() const { return index_ == 0; }

  void decode_body(const ptx::Block& body) {
    kernel_.functions[index_].first_register = kernel_.registers.size();
    declare_parameters();
    decode_block(body);
    emit_return({.opcode = Opcode::Ret, .synthetic = true});
    for (Instruction& instruction : code_) {
      for (Operand& source : instruction.sources) {
        if (source.kind == OperandKind::Label) source.index = label_places_[source.index];
      }
    }
    kernel_.functions[index_].end_register = kernel_.registers.size();
    scopes_.finish_frame();
    lay_out(std::move(code_), index_, kernel_);
  }

  void declare_parameters() {
    if (is_entry()) {
      for (const ptx::Declaration& parameter : symbol_.function->parameters) scopes_.declare_parameter(parameter);
      return;
    }
    std::vector<Transfer> arguments;
    for (const ptx::Declaration& parameter : symbol_.function->parameters) {
      const std::uint32_t variable = declare_passed(parameter, arguments);
      kernel_.functions[index_].parameters.push_back(variable);
    }
    for (const ptx::Declaration& result : symbol_.function->results) {
      const std::uint32_t variable = declare_passed(result, results_);
      kernel_.functions[index_].results.push_back(variable);
    }
    emit_transfers(Opcode::Ld, arguments, {});
  }

  std::uint32_t declare_passed(const ptx::Declaration& declaration, std::vector<Transfer>& transfers) {
    scopes_.declare(declaration);
    return pass(resolve_one(declaration.name), transfers).index;
  }

  Operand resolve_one(std::string_view name) {
    std::vector<Operand> operands;
    scopes_.resolve(name, operands);
    if (operands.size() != 1) throw Error("`{}` is not a scalar", name);
    return operands.front();
  }

  /// The variable of the frame that holds the value: its own, or a new one for a register or a constant.
  Operand pass(const Operand& value, std::vector<Transfer>& transfers) {
    if (value.kind == OperandKind::Variable && kernel_.variables[value.index].is_call_frame) return value;
    if ((!value.is_register() && !value.is_immediate()) || bits_of(value.type) < 8) {
      throw Error("a call passes only .param variables, and registers and constants of whole bytes");
    }
    const std::uint32_t bytes = bytes_of(value.type);
    const std::uint32_t variable = scopes_.add_call_variable({.name = "passed", .bytes = bytes, .alignment = bytes});
    return transfers
        .emplace_back(Transfer{value, {.kind = OperandKind::Variable, .type = Type::U64, .index = variable}})
        .variable;
  }

  void emit_transfers(Opcode opcode, const std::vector<Transfer>& transfers, const std::optional<Operand>& guard) {
    for (const auto& [value, variable] : transfers) {
      Instruction access{
          .opcode = opcode, .space = Space::Local, .guard = guard, .sources = {variable}, .group_sizes = {1}};
      access.types[0] = static_cast<Type>(static_cast<unsigned>(Type::B8) + std::countr_zero(bytes_of(value.type)));
      access.sources[0].is_address = true;
      access.add(Modifier::CallFrame);
      (opcode == Opcode::Ld ? access.destinations : access.sources).push_back(value);
      access.group_sizes[1] = access.sources.size() - 1;
      emit(std::move(access));
    }
  }

  void decode_block(const ptx::Block& block) {
    scopes_.open();
    std::uint32_t next_label = label_places_.size();
    for (const ptx::Statement& statement : block.statements) {  // these may be used before they are declared
      if (const auto* targets = std::get_if<ptx::Targets>(&statement)) scopes_.declare(*targets);
      if (const auto* label = std::get_if<ptx::Label>(&statement)) {
        line_ = label->line;
        scopes_.declare_label(label->name, label_places_.size());
        label_places_.push_back(0);
      }
    }
    for (const ptx::Statement& statement : block.statements) {
      if (const auto* instruction = std::get_if<ptx::Instruction>(&statement)) {
        line_ = instruction->line;
        decode_instruction(*instruction);
      } else if (const auto* location = std::get_if<ptx::Location>(&statement)) {
        lines_.advance(*location);
      } else if (const auto* declaration = std::get_if<ptx::Declaration>(&statement)) {
        line_ = declaration->line;
        scopes_.declare(*declaration);
      } else if (const auto* inner = std::get_if<ptx::Block>(&statement)) {
        decode_block(*inner);
      } else if (std::holds_alternative<ptx::Label>(statement)) {
        label_places_[next_label++] = code_.size();
      }
    }
    scopes_.close();
  }

  void decode_instruction(const ptx::Instruction& written) {
    auto known = patterns_.find(written.mnemonic);
    if (known == patterns_.end()) known = patterns_.emplace(written.mnemonic, patterns_of(written.mnemonic)).first;
    const Instruction& bare = known->second.front().instruction;
    try {
      const bool is_call = bare.opcode == Opcode::Call;
      Instruction instruction = is_call ? bare : decode_operands(written, known->second, scopes_, kernel_);
      if (written.guard) instruction.guard = decode_guard(*written.guard);
      if (is_call) return emit_call(std::move(instruction), written.operands);
      if (instruction.opcode == Opcode::Ret) return emit_return(std::move(instruction));
      if (instruction.space == Space::Param) settle_parameter_space(written.mnemonic, instruction);
      emit(std::move(instruction));
    } catch (const Error& error) {
      throw Error("in `{}`, {}", written.mnemonic, error.what());
    }
  }

  Operand decode_guard(const ptx::Operand& written) {
    Operand guard = resolve_one(written.name);
    if (!guard.is_register() || guard.type != Type::Pred)
      throw Error("the guard `{}` is not a predicate", written.name);
    guard.negated = written.negated;
    return guard;
  }

  /// Through a register, `.param` means the kernel's parameters in the kernel, and the frame in a function.
  void settle_parameter_space(std::string_view mnemonic, Instruction& instruction) const {
    if (instruction.opcode != Opcode::Ld && instruction.opcode != Opcode::St) return;
    const bool of_entry = instruction.sources[0].kind == OperandKind::Variable ||
                          mnemonic.find("::entry") != std::string_view::npos ||
                          (is_entry() && mnemonic.find("::func") == std::string_view::npos);
    if (of_entry && instruction.opcode == Opcode::St) throw Error("a kernel's parameters cannot be written");
    if (of_entry) return;
    instruction.space = Space::Local;
    instruction.add(Modifier::CallFrame);
  }

  void emit_return(Instruction instruction) {
    if (is_entry()) instruction.opcode = Opcode::Exit;
    emit_transfers(Opcode::St, results_, instruction.guard);
    emit(std::move(instruction));
  }

  /// `(results), target, (arguments), prototype`, of which only the target must be there.
  void emit_call(Instruction call, std::span<const ptx::Operand> written) {
    const auto take_list = [&] {
      if (written.empty() || written.front().kind != Written::List) return std::span<const ptx::Operand>();
      const std::span<const ptx::Operand> list = written.front().elements;
      written = written.subspan(1);
      return list;
    };
    const auto results = take_list();
    if (written.empty() || written.front().kind != Written::Name) throw Error("there is no function to call");
    const std::string_view target = std::exchange(written, written.subspan(1)).front().name;
    const auto arguments = take_list();
    const Symbol* callee = scopes_.find_function(target);
    if (written.size() != (callee != nullptr ? 0U : 1U))
      throw Error("`{}` is not a function, or has a prototype", target);

    std::vector<Transfer> before;
    std::vector<Transfer> after;
    scopes_.open();
    call.sources = {resolve_one(target)};
    for (const ptx::Operand& argument : arguments) {
      call.sources.push_back(pass(argument_value(argument, callee, call.sources.size() - 1), before));
    }
    for (const ptx::Operand& result : results) call.destinations.push_back(pass(resolve_one(result.name), after));
    scopes_.close();
    call.group_sizes = {1, static_cast<std::uint8_t>(std::min<std::size_t>(arguments.size(), UINT8_MAX))};
    add_callees(call, callee);

    const std::optional<Operand> guard = call.guard;
    emit_transfers(Opcode::St, before, guard);
    emit(std::move(call));
    emit_transfers(Opcode::Ld, after, guard);
  }

  Operand argument_value(const ptx::Operand& written, const Symbol* callee, std::size_t position) {
    if (written.kind != Written::Constant) return resolve_one(written.name);
    if (callee == nullptr || position >= callee->function->parameters.size()) throw Error("a constant has no type");
    const Type type = type_of(callee->function->parameters[position]);
    return {.kind = OperandKind::Immediate, .type = type, .bits = bits_as(written.value, type)};
  }

  void add_callees(const Instruction& call, const Symbol* callee) {
    if (callee != nullptr) {
      if (!fits(call, *callee->function)) throw Error("the arguments do not match those of `{}`", callee->name());
      return builder_.add_call(index_, *callee);
    }
    if (!call.sources[0].is_register() || bits_of(call.sources[0].type) != 64) throw Error("its target is no address");
    for (const Symbol* candidate : builder_.linker().address_taken_functions()) {
      if (fits(call, *candidate->function)) builder_.add_call(index_, *candidate);
    }
  }

  bool fits(const Instruction& call, const ptx::Function& callee) const {
    const auto same_size = [&](const Operand& passed, const ptx::Declaration& declared) {
      const std::uint64_t bytes = variable_of(declared).bytes;
      return bytes == 0 || bytes == kernel_.variables[passed.index].bytes;
    };
    return std::ranges::equal(std::span(call.sources).subspan(1), callee.parameters, same_size) &&
           std::ranges::equal(call.destinations, callee.results, same_size);
  }

  void emit(Instruction instruction) {
    if (kernel_.instructions.size() + code_.size() >= ptx::kMaxKernelInstructions) {
      throw Error("a kernel has at most {} instructions", ptx::kMaxKernelInstructions);
    }
    instruction.ptx_line = line_;
    instruction.location = lines_.current();
    code_.push_back(std::move(instruction));
  }

  KernelBuilder& builder_;
  Kernel& kernel_;
  const Symbol& symbol_;
  std::uint32_t index_;
  Scopes scopes_;
  SourceLines lines_;
  std::uint32_t line_;
  std::vector<Instruction> code_;
  std::vector<std::uint32_t> label_places_;  // by a label's number, an index into code_
  std::vector<Transfer> results_;
  std::unordered_map<std::string, std::vector<Pattern>> patterns_;
};

}  // namespace

void decode_function(KernelBuilder& builder, const Symbol& function, std::uint32_t index) {
  FunctionDecoder(builder, function, index).decode();
}

}  // namespace warpsim::ir
