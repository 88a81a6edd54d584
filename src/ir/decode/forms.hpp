#pragma once

#include <span>
#include <string_view>

namespace warpsim::ir {

/// One line of the PTX manual's syntax. An instruction that fits no form is an error.
struct Form {
  /// Opcodes, between `|`. `bar.sync=barrier.sync` is decoded as the opcode after the `=`.
  std::string_view names;

  /// Groups of words, of each of which the instruction has one. Only types, spaces and layouts must keep their order.
  ///   a|b   either word, by its key in vocabulary.hpp       $set  the words of a WordSet
  ///   a|b?  or neither                                      +a    implied, unless another word says otherwise
  ///   ~a    says nothing that the other words do not        &set  the groups of a WordSet
  ///   mNnNkN  any matrix shape
  std::string_view words;

  /// `destinations = sources`. Each is a type's name, `0` to `3` for one of the instruction's types, `w` for twice the
  /// first, `any`, `[]` for an address, `label`, or `@TYPE` for `[handle, {coordinates}]`. Marks may follow:
  ///   ?  optional                     ^  a vector of the instruction's width     *  a vector of any length
  ///   #  an immediate                 >  its register may be wider               %  a fragment of a matrix
  ///   |  `|p` may follow              _  may be a sink
  /// A multicast's mask and a cache policy come last whenever their modifiers are there, and are not listed.
  std::string_view operands;
};

struct WordSet {
  std::string_view name;
  std::string_view words;
};

std::span<const Form> all_forms();
std::span<const WordSet> all_word_sets();

}  // namespace warpsim::ir
