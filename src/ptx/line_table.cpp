#include "ptx/line_table.hpp"

#include <utility>

#include "ptx/bytes.hpp"

namespace warpsim::ptx {
namespace {

enum class Standard : std::uint8_t {
  Extended,
  Copy,
  AdvancePc,
  AdvanceLine,
  SetFile,
  ConstantAddPc = 8,
  FixedAdvancePc
};
enum class Extended : std::uint8_t { EndSequence = 1, SetAddress, Inlined = 0x90 };

class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }

  std::string_view bytes(std::uint64_t count) {
    const std::string_view taken = slice(rest_, 0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class T>
  T fixed() {
    return read_at<T>(bytes(sizeof(T)), 0);
  }

  std::string_view text() { return up_to_nul(bytes(up_to_nul(rest_).size() + 1)); }

  /// LEB128.
  std::uint64_t number(bool is_signed = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return is_signed && byte >= 0x40 ? value | ~std::uint64_t{0x7F} << shift : value;
    }
    return value;
  }

 private:
  std::string_view rest_;
};

struct Encoding {
  std::uint8_t address_unit;
  std::uint8_t default_is_statement;
  std::int8_t line_base;
  std::uint8_t line_range;
  std::uint8_t opcode_base;
};

std::vector<std::string> read_files(Cursor& header) {
  constexpr std::size_t kLongestPath = 4096;
  std::vector<std::string_view> folders = {""};
  for (std::string_view folder; !(folder = header.text()).empty();) folders.push_back(folder.substr(0, kLongestPath));
  std::vector<std::string> files;
  for (std::string_view name; !(name = header.text()).empty();) {
    const std::uint64_t folder = header.number();
    header.number();  // time
    header.number();  // size
    const bool is_whole = folder == 0 || folder >= folders.size() || name.starts_with('/');
    files.push_back(is_whole ? std::string(name) : fmt::format("{}/{}", folders[folder], name));
  }
  return files;
}

class Machine {
 public:
  Machine(Encoding encoding, std::string_view argument_counts)
      : encoding_(encoding), argument_counts_(argument_counts) {}

  std::vector<LineTable::Sequence> run(Cursor program) && {
    while (!program.done()) {
      const auto opcode = program.fixed<std::uint8_t>();
      if (opcode < encoding_.opcode_base) {
        standard(opcode, program);
        continue;
      }
      advance((opcode - encoding_.opcode_base) / encoding_.line_range);
      row_.line += encoding_.line_base + (opcode - encoding_.opcode_base) % encoding_.line_range;
      rows_.push_back(row_);
    }
    return std::move(sequences_);
  }

 private:
  void advance(std::uint64_t units) { row_.address += units * encoding_.address_unit; }

  void standard(std::uint8_t opcode, Cursor& program) {
    switch (static_cast<Standard>(opcode)) {
        // clang-format off
      case Standard::Extended: extended(Cursor(program.bytes(program.number()))); break;
      case Standard::Copy: rows_.push_back(row_); break;
      case Standard::AdvancePc: advance(program.number()); break;
      case Standard::AdvanceLine: row_.line += program.number(true); break;
      case Standard::SetFile: row_.file = program.number(); break;
      case Standard::ConstantAddPc: advance((255 - encoding_.opcode_base) / encoding_.line_range); break;
      case Standard::FixedAdvancePc: row_.address += program.fixed<std::uint16_t>(); break;
      // clang-format on
      default:
        for (int left = static_cast<std::uint8_t>(argument_counts_[opcode - 1]); left > 0; --left) program.number();
    }
  }

  void extended(Cursor operation) {
    const auto opcode = operation.fixed<Extended>();
    if (opcode == Extended::SetAddress) row_.address = operation.fixed<std::uint64_t>();
    if (opcode == Extended::Inlined) row_.caller = operation.number();
    if (opcode != Extended::EndSequence) return;
    sequences_.push_back(std::exchange(rows_, {}));
    row_ = {};
  }

  Encoding encoding_;
  std::string_view argument_counts_;
  LineTable::Row row_;
  LineTable::Sequence rows_;
  std::vector<LineTable::Sequence> sequences_;
};

}  // namespace

LineTable::LineTable(std::string_view section) {
  Cursor whole(section);
  Cursor program(whole.bytes(whole.fixed<std::uint32_t>()));
  const auto version = program.fixed<std::uint16_t>();
  Cursor header(program.bytes(program.fixed<std::uint32_t>()));
  const auto encoding = header.fixed<Encoding>();
  if (version > 3 || encoding.line_range == 0 || encoding.opcode_base == 0)
    throw Error("the line table is of an unknown kind");
  const std::string_view argument_counts = header.bytes(encoding.opcode_base - 1);
  files = read_files(header);
  sequences = Machine(encoding, argument_counts).run(program);
}

}  // namespace warpsim::ptx
