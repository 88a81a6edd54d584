#pragma once

#include <cstdint>
#include <memory>

namespace warpsim::device {

class Context;

/// What an allocation node allocates. The address is fixed when the node is made and is the same in every launch, so
/// the memory is held for as long as any graph refers to it or the program has yet to free it.
class GraphMemory : public std::enable_shared_from_this<GraphMemory> {
 public:
  /// Numbered as in both APIs.
  enum class Attribute : std::uint8_t { UsedBytes, MostUsedBytes, ReservedBytes, MostReservedBytes };

  static std::shared_ptr<GraphMemory> create(Context& context, std::uint64_t bytes);
  /// Null if no allocation node gave out this address.
  static std::shared_ptr<GraphMemory> at(std::uint64_t address);

  GraphMemory(Context& context, std::uint64_t bytes);
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory();

  std::uint64_t address() const { return address_; }
  std::uint64_t bytes() const { return bytes_; }
  int device() const;

  /// Whether, in the order of the host's calls, it has been allocated and not yet freed.
  bool live() const;
  void set_live(bool live);

  static std::uint64_t attribute(int device, Attribute which);
  static void reset_attribute(int device, Attribute which);
  static void trim(int device);

 private:
  std::shared_ptr<Context> context_;
  std::uint64_t context_id_;
  std::uint64_t bytes_;
  std::uint64_t address_;
  std::shared_ptr<GraphMemory> self_while_live_;
};

/// cudaFree or cudaFreeAsync of what a graph left allocated: gives the memory, for the caller to hold until the free's
/// turn has come. Null if the address is no graph's.
std::shared_ptr<GraphMemory> free_graph_memory(std::uint64_t address);

}  // namespace warpsim::device
