#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace warpsim::exec {
class ExternalCall;
}

namespace warpsim::device {

/// What a context's kernels have printed since the host last waited for them.
class PrintBuffer {
 public:
  /// It holds this much text, or cudaLimitPrintfFifoSize if that is more.
  static constexpr std::uint64_t kLeastCapacity = 64 << 20;

  /// What one launch prints. It is kept in the order of the blocks, whichever host threads ran them.
  using Pages = std::map<std::uint64_t, std::string>;

  /// Claims room for a text. If there is none, it says so, and the text is to be dropped.
  bool admit(std::size_t bytes, std::uint64_t limit);
  void append(const Pages& pages);

  /// To the program's own `stdout`.
  void flush();

 private:
  std::mutex mutex_;
  std::string text_;
  std::uint64_t admitted_ = 0;
};

struct Printed {
  std::string text;
  int arguments = 0;  ///< What a kernel's printf returns.
};

/// `format` and `arguments` are generic addresses of the calling thread, as `vprintf` gets them.
Printed format_printf(const exec::ExternalCall& call, std::uint64_t format, std::uint64_t arguments);

std::string read_string(const exec::ExternalCall& call, std::uint64_t address, std::size_t most = SIZE_MAX);

}  // namespace warpsim::device
