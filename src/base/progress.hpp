#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace warpsim {

/// Memory that the command shares with the program's processes, on which they post the launch that they are running.
/// Posting costs a few stores. Of launches that run at once, the board shows the last to begin.
class ProgressBoard {
 public:
  struct Launch {
    std::uint64_t number = 0;  ///< From 1, over all processes.
    int process = 0;
    std::string kernel;
    std::uint64_t done = 0;
    std::uint64_t total = 0;
  };

  /// Shows a launch for as long as it lives.
  class Posting {
   public:
    Posting(ProgressBoard& board, std::string_view kernel, std::uint64_t total);
    Posting(const Posting&) = delete;
    Posting& operator=(const Posting&) = delete;
    ~Posting();

    /// For the launch to count up, in the unit of `total`.
    std::atomic<std::uint64_t>& done();

   private:
    ProgressBoard& board_;
    std::uint64_t number_;
  };

  /// The board of a folder of results. With no such folder it is one that nobody else sees.
  explicit ProgressBoard(const std::filesystem::path& folder);
  ProgressBoard(const ProgressBoard&) = delete;
  ProgressBoard& operator=(const ProgressBoard&) = delete;
  ~ProgressBoard();

  std::optional<Launch> running() const;

 private:
  struct Shared;
  Shared* shared_;
};

}  // namespace warpsim
