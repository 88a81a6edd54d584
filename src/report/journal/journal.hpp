#pragma once

// How profiles get from the processes of a program to the command. Each process appends to a file of its own, a whole
// record at a time, so whatever ends it loses at most the record that it was writing.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <unordered_map>

#include "results/profile.hpp"

namespace warpsim::report {

/// Any thread may append. Failures to write throw an Error.
class Journal {
 public:
  /// Makes a new file in the folder.
  explicit Journal(const std::filesystem::path& folder);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  /// A kernel's listing is stored once. Its pipeline window is kept only from its first launch, and from one that is
  /// far longer than any before.
  void append(results::LaunchProfile launch);
  void append(const results::Activity& activity);

 private:
  struct KnownKernel {
    std::uint32_t number = 0;
    std::uint64_t cycles_with_window = 0;
  };

  KnownKernel& introduce(const results::Listing& listing);
  void write(const std::string& record);

  std::mutex mutex_;
  std::filesystem::path path_;
  int file_ = -1;
  std::unordered_map<std::string, KnownKernel> kernels_;  ///< By the record of their listing.
};

/// Processes are numbered from 0, in the order in which they began to use the card.
struct JournalReader {
  std::function<void(std::uint32_t process, results::LaunchProfile)> on_launch;
  std::function<void(std::uint32_t process, results::Activity)> on_activity;
};

/// Reads every journal of the folder, and no other file. A record that was cut off ends its file.
void read_journals(const std::filesystem::path& folder, const JournalReader& reader);

}  // namespace warpsim::report
