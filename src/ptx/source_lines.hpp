#pragma once

#include <string>
#include <string_view>

#include "ptx/line_table.hpp"

namespace warpsim::ptx {

/// The PTX that a cubin keeps has blank lines where its `.loc` and `.file` directives were. This puts them back, from
/// the cubin's two tables: of the PTX line and of the source line at each address. No line changes its number.
std::string restore_source_lines(std::string_view text, const LineTable& ptx_lines, const LineTable& source_lines);

}  // namespace warpsim::ptx
