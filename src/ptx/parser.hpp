#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "ptx/syntax.hpp"

// Each function throws a LineError for text that is not PTX.
namespace warpsim::ptx {

/// Bodies and initialisers are only skipped, so this takes a small part of the time that parsing them would.
Outline parse_outline(std::string_view text);

Block parse_body(Excerpt body);

/// At a state space: the declarations up to and with the `;`.
std::vector<Declaration> parse_declarations(Lexer& lexer, Linkage linkage);

/// One element of an initialiser: `value`, or the address `symbol + value`.
struct InitialValue {
  std::uint64_t index = 0;  // in the flattened array
  Constant value;
  std::string_view symbol;
  std::optional<unsigned> byte;  // `0xFF00(...)` takes byte 1 alone
};

void parse_initialiser(const Declaration& variable, const std::function<void(const InitialValue&)>& visit);

}  // namespace warpsim::ptx
