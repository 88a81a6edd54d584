#include <algorithm>

#include "base/error.hpp"
#include "base/lanes.hpp"
#include "ir/decode/operands.hpp"

namespace warpsim::ir {
namespace {

/// How many registers of each lane hold a matrix.
unsigned fragment_length(const Instruction& instruction, Modifier matrix, Type type) {
  const auto [m, n, k] = instruction.shape;
  const bool is_factor = matrix == Modifier::MatrixA || matrix == Modifier::MatrixB;
  if (instruction.opcode != Opcode::Mma && is_factor && type == Type::F16) return 8;  // each element is held twice
  unsigned elements = m * n;
  if (matrix == Modifier::MatrixA) elements = m * k / (instruction.has(Modifier::Sparse) ? 2 : 1);
  if (matrix == Modifier::MatrixB) elements = k * n;
  unsigned lanes = kWarpSize;
  if (instruction.opcode == Opcode::Mma && m == 8 && instruction.types[1] == Type::F16) lanes = 8;  // four products
  if (instruction.opcode == Opcode::WgmmaMma) lanes = 4 * kWarpSize;
  return elements * bits_of(type) / lanes / std::max(bits_of(type), 32U);
}

void require(std::size_t length, std::size_t wanted, std::string_view what) {
  if (length != wanted) throw Error("its {} needs {} registers, not {}", what, wanted, length);
}

void check_product(const Instruction& instruction) {
  using enum Modifier;
  const auto& types = instruction.types;
  require(instruction.destinations.size(), fragment_length(instruction, MatrixD, types[0]), "matrix D");
  if (instruction.opcode == Opcode::WgmmaMma) return;
  require(instruction.group_sizes[0], fragment_length(instruction, MatrixA, types[1]), "matrix A");
  require(instruction.group_sizes[1], fragment_length(instruction, MatrixB, types[2]), "matrix B");
  require(instruction.group_sizes[2], fragment_length(instruction, MatrixC, types[3]), "matrix C");
}

unsigned coordinates_of(Geometry geometry) {
  using enum Geometry;
  if (geometry == D1) return 1;
  if (geometry == D2 || geometry == Array1D) return 2;
  if (geometry == D5) return 5;
  return geometry == ArrayCube || geometry == ArrayMultisample2D || geometry == D4 ? 4 : 3;
}

unsigned matrices_moved(const Instruction& instruction) {
  if (instruction.has(Modifier::X4)) return 4;
  return instruction.has(Modifier::X2) ? 2 : 1;
}

Modifier matrix_loaded(const Instruction& instruction) {
  if (instruction.has(Modifier::MatrixA)) return Modifier::MatrixA;
  return instruction.has(Modifier::MatrixB) ? Modifier::MatrixB : Modifier::MatrixC;
}

}  // namespace

void check_vector_lengths(const Instruction& instruction) {
  using enum Opcode;
  const std::size_t results = instruction.destinations.size();
  const std::size_t second_source = instruction.group_sizes[1];
  switch (instruction.opcode) {
    case Mov:
      if (instruction.vector_width == 1 && results > 1 && instruction.sources.size() > 1) {
        throw Error("it cannot both pack and unpack");
      }
      return;
    case Mma:
    case WmmaMma:
    case WgmmaMma:
      return check_product(instruction);
    case WmmaLoad:
      return require(results, fragment_length(instruction, matrix_loaded(instruction), instruction.type()), "matrix");
    case WmmaStore:
      return require(second_source, fragment_length(instruction, Modifier::MatrixD, instruction.type()), "matrix");
    case Ldmatrix:
      return require(results, matrices_moved(instruction), "result");
    case Stmatrix:
      return require(second_source, matrices_moved(instruction), "source");
    case Tex:
    case Tld4:
    case Suld:
    case Sust:
    case Sured:
      // A vector of three is written as one of four.
      return require(std::min<std::size_t>(second_source, coordinates_of(instruction.geometry)),
                     coordinates_of(instruction.geometry), "position");
    default:
      return;
  }
}

}  // namespace warpsim::ir
