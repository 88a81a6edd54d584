// Asynchronous copies, stores and reductions. Each is done as it is issued, which is one of the orders that PTX
// allows, so a wait has nothing to wait for. An observer still hears of it: the checker finds a missing one that way.

#include <optional>
#include <vector>

#include "exec/isa/atomic.hpp"
#include "exec/isa/mbarrier.hpp"
#include "exec/launch.hpp"
#include "exec/spaces/windows.hpp"

namespace warpsim::exec::isa {
namespace {

using events::AccessKind;

void tell_group(const Step& step, WarpState& warp, LaneMask lanes) {
  if (warp.observer != nullptr) warp.observer->on_async_group(site_of(step, warp, lanes));
}

/// Calls `visit(size, lanes)` for each distinct size among the lanes.
template <class Visit>
void for_each_size(const Row<U32>& sizes, LaneMask lanes, Visit visit) {
  while (lanes != 0) {
    const U32 size = sizes[first_lane(lanes)];
    LaneMask alike = 0;
    for (const unsigned lane : EachLane(lanes)) alike |= sizes[lane] == size ? lane_bit(lane) : 0;
    visit(size, alike);
    lanes &= ~alike;
  }
}

/// `cp.async`: up to 16 bytes a lane, filled up with zeros if it reads fewer.
struct Copy {
  Address to;
  Address from;
  Slot bytes_read;
  Slot reads_none;

  template <U32 Size>
  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto& self = step.kept<Copy>();
    Row<U32> sizes;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      sizes[lane] = std::min(warp.row<U32>(self.bytes_read)[lane], Size);
    }

    Row<std::array<std::byte, Size>> data{};
    const AddressRow sources = evaluate(self.from, warp);
    for_each_size(sizes, lanes & ~warp.predicate(self.reads_none), [&](U32 size, LaneMask alike) {
      if (size == 0) return;
      const Located read = locate(step, warp, alike, sources, {AccessKind::Load, self.from.space, size, Size});
      for (const unsigned lane : EachLane(read.lanes)) {
        size == Size ? std::memcpy(&data[lane], read.bytes[lane], Size)
                     : std::memcpy(&data[lane], read.bytes[lane], size);
      }
    });
    const Located written =
        locate(step, warp, lanes, evaluate(self.to, warp), {AccessKind::Store, self.to.space, Size});
    for (const unsigned lane : EachLane(written.lanes)) std::memcpy(written.bytes[lane], &data[lane], Size);
  }
};

Step bind_copy(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const auto& sources = instruction.sources;
  const U64 size = sources[2].bits;
  if (!sources[2].is_immediate() || (size != 4 && size != 8 && size != 16)) binder.refuse("it copies 4, 8 or 16 bytes");

  Copy copy{binder.address(sources[0], instruction.space), binder.address(sources[1], instruction.source_space),
            binder.constant(size, sizeof(U32)), binder.constant_predicate(false)};
  if (sources.size() > (instruction.has(Modifier::CacheHint) ? 4 : 3)) {
    if (sources[3].type == Type::Pred) {
      copy.reads_none = binder.source_predicate(sources[3]);
    } else {
      copy.bytes_read = bind_source<U32>(binder, sources[3]);
    }
  }
  return {.run = size == 4 ? Copy::run<4> : size == 8 ? Copy::run<8> : Copy::run<16>, .data = binder.keep(copy)};
}

struct Parcel {
  const std::byte* data;  ///< Null where an observer held the read back.
  U32 size;
  U32 alignment;
};

/// Where data goes, how it is combined with what is there, and which barrier counts its bytes.
struct Delivery {
  Address to;
  AtomicUpdate update;
  std::optional<Address> barrier;

  static Delivery bind(Binder& binder, std::size_t barrier_operand) {
    const ir::Instruction& instruction = binder.instruction();
    Delivery delivery{binder.address(instruction.sources[0], instruction.space),
                      {instruction.operation, instruction.type()}};
    if (barrier_operand < instruction.sources.size() && instruction.sources[barrier_operand].is_address) {
      delivery.barrier = binder.address(instruction.sources[barrier_operand], instruction.space);
    }
    return delivery;
  }

  /// With a rank, both addresses stand for the same places in that block.
  void send(const Step& step, WarpState& warp, unsigned lane, Parcel parcel, std::optional<unsigned> rank = {}) const {
    const auto addresses_of = [&](const Address& address) {
      AddressRow addresses = evaluate(address, warp);
      if (rank && warp.launch->cluster.count() > 1) {
        addresses[lane] = (addresses[lane] & low_bits(kRankShift)) | (*rank + 1) << kRankShift;
      }
      return addresses;
    };
    const auto [data, size, alignment] = parcel;
    const bool reduces = update.operation != ir::Operation::None;
    const Located target = locate(step, warp, lane_bit(lane), addresses_of(to),
                                  {reduces ? AccessKind::Atomic : AccessKind::Store, to.space, size, alignment});
    if (target.lanes != 0 && data != nullptr) {
      reduces ? update.apply(target.bytes[lane], data, size, target.global != 0)
              : void(std::memmove(target.bytes[lane], data, size));
    }
    if (reduces && warp.observer != nullptr) {
      warp.observer->on_atomic_done(site_of(step, warp, lane_bit(lane)), target.lanes);
    }
    if (barrier) Mbarrier(step, warp, lane, barrier->space, addresses_of(*barrier)[lane]).complete_bytes(size);
  }
};

/// `cp.async.bulk` and `cp.reduce.async.bulk`.
struct BulkCopy {
  static constexpr U32 kAlignment = 16;

  Delivery delivery;
  Address from;
  Slot bytes;
  std::optional<Slot> receivers;  ///< Of a multicast: a bit for each block of the cluster.

  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto& self = step.kept<BulkCopy>();
    const AddressRow sources = evaluate(self.from, warp);
    for (const unsigned lane : EachLane(lanes)) {
      const U32 size = warp.row<U32>(self.bytes)[lane];
      if (size == 0) continue;
      if (size % kAlignment != 0) {
        raise(FaultKind::IllegalInstruction, step, warp, lane,
              "the size of a bulk copy must be a multiple of 16 bytes");
      }
      const Located read =
          locate(step, warp, lane_bit(lane), sources, {AccessKind::Load, self.from.space, size, kAlignment});
      const Parcel parcel{read.lanes != 0 ? read.bytes[lane] : nullptr, size, kAlignment};
      if (!self.receivers) self.delivery.send(step, warp, lane, parcel);
      for (const unsigned rank : EachLane(self.receivers ? Input<U16>(warp, *self.receivers)[lane] : 0)) {
        self.delivery.send(step, warp, lane, parcel, rank);
      }
    }
  }
};

Step bind_bulk_copy(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.has(Modifier::Mask)) binder.refuse("a byte mask is newer than Hopper");
  return {.run = BulkCopy::run,
          .data = binder.keep(BulkCopy{
              Delivery::bind(binder, 3), binder.address(instruction.sources[1], instruction.source_space),
              bind_source<U32>(binder, instruction.sources[2]),
              instruction.has(Modifier::Multicast) ? std::optional(bind_source<U32>(binder, instruction.sources[4]))
                                                   : std::nullopt})};
}

/// `st.async` and `red.async`.
struct Store {
  Delivery delivery;
  std::vector<Slot> elements;
  U32 element_bytes;

  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto& self = step.kept<Store>();
    for (const unsigned lane : EachLane(lanes)) {
      std::array<std::byte, 16> data;
      U32 size = 0;
      for (const Slot element : self.elements) {
        std::memcpy(&data[size], warp.row<U64>(element) + lane, self.element_bytes);
        size += self.element_bytes;
      }
      self.delivery.send(step, warp, lane, {data.data(), size, size});
    }
  }
};

Step bind_store(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.access_bytes() > 16 || instruction.type() == Type::B128) binder.refuse();
  Store store{Delivery::bind(binder, 1 + instruction.vector_width), {}, ir::bytes_of(instruction.type())};
  for (const ir::Operand& element : instruction.source_group(1)) {
    store.elements.push_back(bind_source<U64>(binder, element));
  }
  return {.run = Store::run, .data = binder.keep(std::move(store))};
}

}  // namespace

Step bind_asynchronous(Binder& binder) {
  using enum Opcode;
  switch (binder.instruction().opcode) {
    case CpAsync:
      return bind_copy(binder);
    case CpAsyncBulk:
    case CpReduceAsyncBulk:
      return bind_bulk_copy(binder);
    case StAsync:
    case RedAsync:
      return bind_store(binder);
    case CpAsyncCommitGroup:
    case CpAsyncWaitGroup:
    case CpAsyncWaitAll:
    case CpAsyncBulkCommitGroup:
    case CpAsyncBulkWaitGroup:
      return {.run = tell_group};
    case CpAsyncBulkPrefetch:
      return {.run = [](const Step&, WarpState&, LaneMask) {}};  // only a hint
    case CpAsyncBulkTensor:
      binder.refuse("warpsim has no tensor maps");
    default:
      binder.refuse();
  }
}

}  // namespace warpsim::exec::isa
