#pragma once

// Profiles as bytes. Only the build that wrote them reads them, so there are no names or tags: each struct is its
// members in order, and a whole number takes seven bits a byte, since most counts are small or zero.

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/error.hpp"
#include "results/profile.hpp"

namespace warpsim::report {

// `members` lists a struct once for both directions. Its binding stops compiling when the struct gains a member.
#define WARPSIM_MEMBERS(Type, ...)         \
  void members(auto& coder, Type& value) { \
    auto& [__VA_ARGS__] = value;           \
    coder(__VA_ARGS__);                    \
  }

WARPSIM_MEMBERS(Dim3, x, y, z)
WARPSIM_MEMBERS(results::Listing::Instruction, text, file, line)
WARPSIM_MEMBERS(results::Listing::Operation, text, instruction, unit, role, flops)
WARPSIM_MEMBERS(results::Listing::Foreign, feature, since, instruction)
WARPSIM_MEMBERS(results::Listing, kernel, symbol, files, instructions, operations, foreign)
WARPSIM_MEMBERS(results::OperationCounts, issues, lanes, splits, slots, transactions, fewest_transactions, bytes_wanted,
                bytes_moved, lanes_watched, lanes_rereading)
WARPSIM_MEMBERS(results::AccessSample, operation, lanes, bytes, transactions, addresses)
WARPSIM_MEMBERS(results::SmUse, blocks, issues, active_cycles, warp_cycles, busy_cycles)
WARPSIM_MEMBERS(results::PartitionUse, transactions, bytes_read, bytes_written, busy_cycles, queued_cycles)
WARPSIM_MEMBERS(results::CacheUse, hits, misses)
WARPSIM_MEMBERS(results::PipelineWindow::Warp, block, index, scheduler)
WARPSIM_MEMBERS(results::PipelineWindow::Issue, cycle, warp, operation, lanes, unit, busy_cycles)
WARPSIM_MEMBERS(results::PipelineWindow::Wait, begin, end, warp, operation, why)
WARPSIM_MEMBERS(results::PipelineWindow, sm, begin, end, warps, issues, waits)
WARPSIM_MEMBERS(results::BlockSpan, block, sm, begin, warp_ends)
WARPSIM_MEMBERS(results::Estimate, blocks_timed, error)
WARPSIM_MEMBERS(results::Replay, without, cycles)
WARPSIM_MEMBERS(results::LaunchProfile, listing, grid, block, registers_per_thread, shared_bytes, parameter_bytes,
                local_bytes, cycles, seconds, slots, operations, accesses, sms, partitions, l1, l2, texture_cache,
                constant_cache, estimate, pipeline, block_spans, stream, start_seconds, replays)
WARPSIM_MEMBERS(results::Activity, kind, name, track, bytes, start_seconds, seconds)
#undef WARPSIM_MEMBERS

template <class Enum, class Value, std::size_t kSize>
void members(auto& coder, results::EnumArray<Enum, Value, kSize>& array) {
  coder(array.values);
}

template <class Value, std::size_t kSize>
void members(auto& coder, std::array<Value, kSize>& array) {
  for (Value& value : array) coder(value);
}

template <class Value>
void members(auto& coder, std::vector<Value>& vector) {
  vector.resize(coder.count(vector.size()));
  for (Value& value : vector) coder(value);
}

template <class Value>
void members(auto& coder, std::optional<Value>& optional) {
  if (coder.count(optional ? 1 : 0) == 0) return;
  coder(optional ? *optional : optional.emplace());
}

/// A launch's listing has a record of its own.
void members(auto& /*coder*/, std::shared_ptr<const results::Listing>& /*listing*/) {}

template <class Value>
concept WholeNumber = std::is_integral_v<Value> || std::is_enum_v<Value>;

class Encoder {
 public:
  /// Changes none of the values.
  void operator()(auto&... values) { (put(values), ...); }

  std::size_t count(std::size_t count) {
    put(count);
    return count;
  }

  std::string bytes;

 private:
  template <class Value>
  void put(Value& value) {
    if constexpr (WholeNumber<Value>) {
      auto rest = static_cast<std::uint64_t>(value);
      for (; rest >= 0x80; rest >>= 7) bytes += static_cast<char>(rest | 0x80);
      bytes += static_cast<char>(rest);
    } else if constexpr (std::is_same_v<Value, double>) {
      count(std::bit_cast<std::uint64_t>(value));
    } else if constexpr (std::is_same_v<Value, std::string>) {
      count(value.size());
      bytes += value;
    } else {
      members(*this, value);
    }
  }
};

/// Throws an Error if the bytes run out.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... values) { (get(values), ...); }

  /// Every element takes a byte or more, which bounds what damaged bytes can ask for.
  std::size_t count(std::size_t /*present*/ = 0) { return require(number()); }

 private:
  template <class Value>
  void get(Value& value) {
    if constexpr (WholeNumber<Value>) {
      value = static_cast<Value>(number());
    } else if constexpr (std::is_same_v<Value, double>) {
      value = std::bit_cast<double>(number());
    } else if constexpr (std::is_same_v<Value, std::string>) {
      value = take(count());
    } else {
      members(*this, value);
    }
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(take(1).front());
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) break;
    }
    return value;
  }

  std::size_t require(std::size_t size) const {
    if (size > rest_.size()) throw Error("the results of a process are damaged; profile the program again");
    return size;
  }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, require(size));
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace warpsim::report
