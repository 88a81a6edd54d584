#pragma once

#include <cstdint>

#include "ir/modifier.hpp"

namespace warpsim::check {

/// How an access is made, which decides what it can race with.
struct Manner {
  enum class Strength : std::uint8_t {
    Weak,
    Volatile,  ///< Strong to the memory model. But to read data that way does not make it safe to write meanwhile.
    Strong,
    Transfer,  ///< A copy or a memset.
  };

  enum class Action : std::uint8_t {
    Read,
    Poll,  ///< A read that is there to see whether someone else has written.
    Write,
    Update,         ///< An atomic read and write.
    PollingUpdate,  ///< One that is there for what it reads too, as when a lock is taken.
  };

  Action action = Action::Read;
  Strength strength = Strength::Weak;
  ir::Scope scope = ir::Scope::System;
  bool is_asynchronous = false;

  constexpr bool writes() const { return action >= Action::Write; }
  constexpr bool polls() const { return action == Action::Poll || action == Action::PollingUpdate; }
  constexpr bool is_strong() const { return strength == Strength::Volatile || strength == Strength::Strong; }

  /// Whether every access that does not follow it races with it.
  constexpr bool excludes_all() const { return writes() && strength == Strength::Weak; }

  constexpr auto operator<=>(const Manner&) const = default;
};

}  // namespace warpsim::check
