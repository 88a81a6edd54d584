#include "timing/memory/memory_system.hpp"

#include "gpu/timing.hpp"
#include "timing/memory/cached/cached_memory.hpp"
#include "timing/memory/uncached_memory.hpp"

namespace warpsim::timing {

std::unique_ptr<MemorySystem> make_memory_system(const gpu::Card& card) {
  switch (card.timing->global.path) {
    case gpu::MemoryPath::Cached:
      return std::make_unique<CachedMemory>(card);
    case gpu::MemoryPath::Uncached:
      break;
  }
  return std::make_unique<UncachedMemory>(card);
}

}  // namespace warpsim::timing
