#include "ir/vocabulary.hpp"

#include <array>
#include <charconv>
#include <stdexcept>
#include <unordered_map>

namespace warpsim::ir {
namespace {

/// The keys of an enumeration's members, in its order. The list is counted at compile time; `-` has no spelling.
template <auto Last>
class Names {
 public:
  using Enum = decltype(Last);

  consteval explicit Names(std::string_view list) {
    for (std::string_view& key : keys_) {
      key = list.substr(0, list.find(' '));
      list.remove_prefix(key.size() + 1);
      if (key == "-") key = "";
    }
    if (!list.empty()) throw std::logic_error("more names than members");
  }

  std::string_view spelling(Enum member) const { return spelling_of(keys_[static_cast<std::size_t>(member)]); }

  std::optional<Enum> find(std::string_view key) const {
    for (std::size_t index = 0; index < keys_.size(); ++index) {
      if (keys_[index] == key) return static_cast<Enum>(index);
    }
    return std::nullopt;
  }

  const auto& keys() const { return keys_; }

 private:
  std::array<std::string_view, static_cast<std::size_t>(Last) + 1> keys_{};
};

constexpr Names<Opcode::Setmaxnreg> kOpcodes(
    "add sub mul mad fma div rem abs neg min max addc subc madc mul24 mad24 sad dp4a dp2a copysign testp "
    "rcp sqrt rsqrt sin cos lg2 ex2 tanh "
    "and or xor not cnot lop3 shl shr shf popc clz bfind brev bfe bfi fns szext bmsk prmt set setp selp slct "
    "vadd vsub vabsdiff vmin vmax vshl vshr vset vmad "
    "vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2 vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4 "
    "mov cvt cvt.pack cvta isspacep mapa getctarank "
    "ld st atom red st.async red.async st.bulk multimem.ld_reduce multimem.st multimem.red "
    "prefetch applypriority discard createpolicy fence fence.proxy alloca stacksave stackrestore tensormap.replace "
    "cp.async cp.async.commit_group cp.async.wait_group cp.async.wait_all cp.async.mbarrier.arrive cp.async.bulk "
    "cp.reduce.async.bulk cp.async.bulk.prefetch cp.async.bulk.tensor cp.async.bulk.commit_group "
    "cp.async.bulk.wait_group "
    "mbarrier.init mbarrier.inval mbarrier.expect_tx mbarrier.complete_tx mbarrier.arrive mbarrier.arrive_drop "
    "mbarrier.test_wait mbarrier.try_wait mbarrier.pending_count "
    "tex tld4 txq suld sust sured suq istypep shfl vote match redux activemask elect bar.warp.sync "
    "barrier.sync barrier.arrive barrier.red barrier.cluster.arrive barrier.cluster.wait "
    "clusterlaunchcontrol.try_cancel clusterlaunchcontrol.query_cancel "
    "griddepcontrol.launch_dependents griddepcontrol.wait "
    "ldmatrix stmatrix movmatrix mma wmma.load wmma.store wmma.mma "
    "wgmma.mma_async wgmma.fence wgmma.commit_group wgmma.wait_group "
    "bra brx.idx call ret exit trap brkpt nanosleep pmevent setmaxnreg ");

constexpr Names<Type::F32X2> kTypes(
    "- pred b1 b8 b16 b32 b64 b128 u2 u4 u8 u16 u32 u64 u16x2 s2 s4 s8 s16 s32 s64 s16x2 "
    "e4m3 e5m2 f16 bf16 tf32 f32 f64 e4m3x2 e5m2x2 f16x2 bf16x2 f32x2 ");

constexpr Names<Space::Param> kSpaces("- global shared shared::cluster local const param ");
constexpr Names<Order::SeqCst> kOrders("weak volatile relaxed acquire release acq_rel sc ");
constexpr Names<Scope::System> kScopes("- cta cluster gpu sys ");
constexpr Names<Rounding::Rpi> kRoundings("- rn rna rz rm rp rni rzi rmi rpi ");
constexpr Names<Comparison::Nan> kComparisons("- eq ne lt le gt ge equ neu ltu leu gtu geu num nan ");
constexpr Names<Operation::Popc> kOperations("- add and or xor min max inc dec exch cas popc ");
constexpr Names<Geometry::D5> kGeometries("- 1d 2d 3d a1d a2d cube acube 2dms a2dms 4d 5d ");
constexpr Names<Layout::Column> kLayouts("- row col ");

constexpr Names<Modifier::Mask> kModifiers(
    "lo hi wide cc sat satfinite ftz noftz relu oob approx full NaN xorsign abs shiftamt "
    "l r clamp wrap f4e b4e rc8 ecl ecr rc16 po shr7 shr15 finite infinite number notanumber normal subnormal "
    "sync aligned uni up down bfly idx all any ballot expect_tx noComplete parity noinc "
    "frame to mmio nc ca cg cs lu cv wb wt L1 L2 "
    "L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate "
    "L2::evict_normal L2::evict_unchanged L2::evict_first L2::evict_last "
    "L2::cache_hint L2::64B L2::128B L2::256B fractional range cvt "
    "mbarrier::complete_tx::bytes bulk_group multicast::cluster read tile im2col "
    "alias async async::generic tensormap mbarrier_init sync_restrict "
    "base level grad r/channel g/channel b/channel a/channel trap zero b/format p/format offset compare "
    "width height depth channel_data_type channel_order normalized_coords array_size num_mipmap_levels num_samples "
    "filter_mode addr_mode_0 addr_mode_1 addr_mode_2 memory_layout "
    "a b c d x1 x2 x4 trans sp popc/matrix "
    "is_canceled get_first_ctaid get_first_ctaid::x get_first_ctaid::y get_first_ctaid::z mask ");

constexpr Names<SpecialRegister::Pm> kSpecialRegisters(
    "%tid.x %tid.y %tid.z %ntid.x %ntid.y %ntid.z %ctaid.x %ctaid.y %ctaid.z %nctaid.x %nctaid.y %nctaid.z "
    "%clusterid.x %clusterid.y %clusterid.z %nclusterid.x %nclusterid.y %nclusterid.z "
    "%cluster_ctaid.x %cluster_ctaid.y %cluster_ctaid.z %cluster_nctaid.x %cluster_nctaid.y %cluster_nctaid.z "
    "%cluster_ctarank %cluster_nctarank %is_explicit_cluster %laneid %warpid %nwarpid %smid %nsmid %gridid "
    "%lanemask_eq %lanemask_le %lanemask_lt %lanemask_ge %lanemask_gt "
    "%clock %clock_hi %clock64 %globaltimer %globaltimer_lo %globaltimer_hi "
    "%total_smem_size %aggr_smem_size %dynamic_smem_size "
    "%reserved_smem_offset_begin %reserved_smem_offset_end %reserved_smem_offset_cap %current_graph_exec "
    "%reserved_smem_offset_ %envreg %pm ");

/// Other spellings of the words above.
constexpr std::array<std::array<std::string_view, 2>, 13> kSynonyms = {{
    // clang-format off
    {"shared::cta", "shared"}, {"param::entry", "param"}, {"param::func", "param"}, {"gl", "gpu"},
    {"lo/compare", "lt"}, {"ls", "le"}, {"hi/compare", "gt"}, {"hs", "ge"}, {"sp::ordered_metadata", "sp"},
    {"tensormap::generic", "tensormap"}, {"multicast::cluster::all", "multicast::cluster"},
    {"sync_restrict::shared::cta", "sync_restrict"}, {"sync_restrict::shared::cluster", "sync_restrict"},
    // clang-format on
}};

std::unordered_map<std::string_view, Meaning> all_meanings() {
  using Field = Meaning::Field;
  std::unordered_map<std::string_view, Meaning> meanings = {
      {"v2", {Field::VectorWidth, 2}},
      {"v4", {Field::VectorWidth, 4}},
      {"v8", {Field::VectorWidth, 8}},
      {"global/source", {Field::SourceSpace, static_cast<std::uint8_t>(Space::Global)}},
      {"shared::cta/source", {Field::SourceSpace, static_cast<std::uint8_t>(Space::Shared)}},
  };
  const auto add = [&](Field field, std::span<const std::string_view> keys) {
    for (std::size_t index = 0; index < keys.size(); ++index) {
      meanings[keys[index]] = {field, static_cast<std::uint8_t>(index)};
    }
  };
  add(Field::Type, kTypes.keys());
  add(Field::Space, kSpaces.keys());
  add(Field::Order, kOrders.keys());
  add(Field::Scope, kScopes.keys());
  add(Field::Rounding, kRoundings.keys());
  add(Field::Comparison, kComparisons.keys());
  add(Field::Operation, kOperations.keys());
  add(Field::Geometry, kGeometries.keys());
  add(Field::Layout, kLayouts.keys());
  add(Field::Modifier, kModifiers.keys());
  for (const auto& [synonym, key] : kSynonyms) meanings[synonym] = meanings.at(key);
  return meanings;
}

Type type_of(SpecialRegister special) {
  using enum SpecialRegister;
  if (special == IsExplicitCluster) return Type::Pred;
  const bool wide = special == Gridid || special == Clock64 || special == Globaltimer || special == CurrentGraphExec;
  return wide ? Type::U64 : Type::U32;
}

}  // namespace

std::string_view name_of(Opcode opcode) { return kOpcodes.spelling(opcode); }
std::string_view name_of(Type type) { return kTypes.spelling(type); }
std::string_view name_of(Space space) { return kSpaces.spelling(space); }
std::string_view name_of(Order order) { return kOrders.spelling(order); }
std::string_view name_of(Scope scope) { return kScopes.spelling(scope); }
std::string_view name_of(Rounding rounding) { return kRoundings.spelling(rounding); }
std::string_view name_of(Comparison comparison) { return kComparisons.spelling(comparison); }
std::string_view name_of(Operation operation) { return kOperations.spelling(operation); }
std::string_view name_of(Geometry geometry) { return kGeometries.spelling(geometry); }
std::string_view name_of(Layout layout) { return kLayouts.spelling(layout); }
std::string_view name_of(Modifier modifier) { return kModifiers.spelling(modifier); }
std::string_view name_of(SpecialRegister special) { return kSpecialRegisters.spelling(special); }

std::optional<Meaning> meaning_of(std::string_view key) {
  // Never destroyed: a worker may still be decoding while the program exits.
  static const auto& meanings = *new auto(all_meanings());
  const auto found = meanings.find(key);
  return found != meanings.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Opcode> opcode_named(std::string_view name) { return kOpcodes.find(name); }
std::optional<Type> type_named(std::string_view name) { return kTypes.find(name); }

std::optional<Operand> special_register_named(std::string_view name) {
  std::optional<SpecialRegister> special = kSpecialRegisters.find(name);
  std::uint8_t number = 0;
  if (!special) {
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    special = kSpecialRegisters.find(name.substr(0, digits));
    const auto [end, error] = std::from_chars(name.data() + digits, name.data() + name.size(), number);
    if (!special || special < SpecialRegister::ReservedSmemOffset || error != std::errc{} || number >= 32) return {};
  }
  return Operand{.kind = OperandKind::Special,
                 .type = type_of(*special),
                 .index = static_cast<std::uint32_t>(*special),
                 .bits = number};
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(separator));
    if (!piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
  return pieces;
}

}  // namespace warpsim::ir
