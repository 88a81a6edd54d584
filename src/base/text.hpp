#pragma once

// Text as people save it: perhaps with a byte-order mark, and with any system's line ends.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim {

std::string_view without_byte_order_mark(std::string_view text);

/// Without their ends, which may be LF, CRLF or CR.
std::vector<std::string> split_lines(std::string_view text);

/// None if the file cannot be read: the program may have been built elsewhere.
std::vector<std::string> source_lines(const std::filesystem::path& file);

/// 32 hexadecimal digits that stand for the bytes.
std::string digest(std::string_view bytes);

}  // namespace warpsim
