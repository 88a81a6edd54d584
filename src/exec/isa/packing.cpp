// The forms of `mov` that join parts into one register, or take one apart. The lowest part comes first.

#include <algorithm>
#include <vector>

#include "exec/isa/families.hpp"

namespace warpsim::exec::isa {
namespace {

template <class Whole, class Part, class... Parts>
Whole join(Part lowest, Parts... others) {
  if constexpr (sizeof...(Parts) == 0) {
    return lowest;
  } else {
    return Whole{lowest} | join<Whole>(others...) << kWidth<Part>;
  }
}

/// The slots are the whole, then the parts.
template <class Whole>
struct Split {
  struct Mode {
    U32 parts;
    U32 part_bits;
  };

  template <class Cpu>
  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto mode = step.mode<Mode>();
    const Input<Whole> whole(warp, step.slots[0]);
    for (unsigned part = 0; part < mode.parts; ++part) {
      Row<U32> result;
      WARPSIM_INDEPENDENT_LANES
      for (unsigned lane = 0; lane < kWarpSize; ++lane) result[lane] = U32(whole[lane] >> part * mode.part_bits);
      commit<Cpu, U32>(warp, step.slots[1 + part], result, lanes);
    }
  }

  static Step bind(Binder& binder) {
    const ir::Instruction& instruction = binder.instruction();
    const auto parts = U32(instruction.destinations.size());
    Step step{.run = routine_for<Split>(binder.level()), .slots = {bind_source<Whole>(binder, instruction.sources[0])}};
    for (unsigned part = 0; part < parts; ++part) {
      step.slots[1 + part] = bind_destination<U32>(binder, instruction.destinations[part]);
    }
    step.set_mode(Mode{parts, ir::bits_of(instruction.type()) / parts});
    return step;
  }
};

/// Where the parts of a 128-bit register are. Its two rows are copied from or to them.
struct QuadParts {
  template <class Part, bool Joins>
  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    constexpr unsigned kPartsInRow = 64 / kWidth<Part>;
    for (unsigned part = 0; part < 2 * kPartsInRow; ++part) {
      std::byte* row = warp.bytes(step.slots[0].after(part / kPartsInRow * sizeof(Row<U64>)));
      Part* alone = warp.row<Part>(step.slots[1 + part]);
      for (const unsigned lane : EachLane(lanes)) {
        void* inside = row + lane * sizeof(U64) + part % kPartsInRow * sizeof(Part);
        std::memcpy(Joins ? inside : alone + lane, Joins ? alone + lane : inside, sizeof(Part));
      }
    }
  }

  template <class Part>
  static Step bind(Binder& binder, bool joins) {
    const ir::Instruction& instruction = binder.instruction();
    Step step{.run = joins ? run<Part, true> : run<Part, false>,
              .slots = {joins ? binder.destination(instruction.destinations[0], 16, false)
                              : binder.source(instruction.sources[0], 16)}};
    for (unsigned part = 0; part < 16 / sizeof(Part); ++part) {
      step.slots[1 + part] = joins ? bind_source<Part>(binder, instruction.sources[part])
                                   : bind_destination<Part>(binder, instruction.destinations[part]);
    }
    return step;
  }
};

/// A move of 128 bits or of a vector: several rows, all read before any is written.
struct CopyRows {
  static constexpr std::size_t kMostRows = 4;

  std::vector<Slot> to;
  std::vector<Slot> from;

  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto& self = step.kept<CopyRows>();
    std::array<Row<U64>, kMostRows> rows;
    for (std::size_t row = 0; row < self.from.size(); ++row) rows[row] = *warp.row<Row<U64>>(self.from[row]);
    for (std::size_t row = 0; row < self.to.size(); ++row) commit<Baseline, U64>(warp, self.to[row], rows[row], lanes);
  }

  static Step bind(Binder& binder) {
    const ir::Instruction& instruction = binder.instruction();
    const unsigned lane_bytes = std::max(ir::bytes_of(instruction.type()), 8U);
    CopyRows copy;
    for (std::size_t element = 0; element < instruction.sources.size(); ++element) {
      const Slot to = binder.destination(instruction.destinations[element], lane_bytes, false);
      const Slot from = binder.source(instruction.sources[element], lane_bytes);
      for (unsigned offset = 0; offset < lane_bytes * kWarpSize; offset += sizeof(Row<U64>)) {
        copy.to.push_back(to.after(offset));
        copy.from.push_back(from.after(offset));
      }
    }
    if (copy.to.size() > kMostRows) binder.refuse();
    return {.run = run, .data = binder.keep(std::move(copy))};
  }
};

}  // namespace

Step bind_packing(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.sources.size() == instruction.destinations.size()) return CopyRows::bind(binder);
  const bool joins = instruction.sources.size() > 1;
  const std::size_t parts = joins ? instruction.sources.size() : instruction.destinations.size();
  const unsigned bits = ir::bits_of(instruction.type());
  if (parts != 2 && parts != 4) binder.refuse();

  if (bits == 128) return parts == 2 ? QuadParts::bind<U64>(binder, joins) : QuadParts::bind<U32>(binder, joins);
  if (!joins) return bits == 64 ? Split<U64>::bind(binder) : Split<U32>::bind(binder);
  if (parts == 4) return vectorised_by_row<join<U32, U8, U8, U8, U8>, join<U64, U16, U16, U16, U16>>(binder);
  if (bits == 16) return vectorised<join<U32, U8, U8>>(binder);
  return vectorised_by_row<join<U32, U16, U16>, join<U64, U32, U32>>(binder);
}

}  // namespace warpsim::exec::isa
