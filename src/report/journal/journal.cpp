#include "report/journal/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <vector>

#include "base/error.hpp"
#include "report/journal/encoding.hpp"

namespace warpsim::report {
namespace {

namespace fs = std::filesystem;

// A file is this line, then records: a size of four bytes, a Kind, and the value.
constexpr std::string_view kFirstLine = "warpsim journal 1\n";
constexpr std::string_view kExtension = ".journal";
enum class Kind : std::uint8_t { Listing, Launch, Activity };

/// A short launch often only warms up for the one that matters.
constexpr std::uint64_t kFarLonger = 2;

std::string record_of(Kind kind, auto&... values) {
  Encoder encoder;
  encoder.bytes.resize(sizeof(std::uint32_t));
  encoder(kind, values...);
  const auto size = static_cast<std::uint32_t>(encoder.bytes.size() - sizeof(std::uint32_t));
  std::memcpy(encoder.bytes.data(), &size, sizeof size);
  return std::move(encoder.bytes);
}

bool read_record(std::istream& file, std::string& record) {
  std::uint32_t size = 0;
  if (!file.read(reinterpret_cast<char*>(&size), sizeof size)) return false;
  record.resize(size);
  return static_cast<bool>(file.read(record.data(), size));
}

template <class Value>
Value decode(Decoder& decoder) {
  Value value{};
  decoder(value);
  return value;
}

void read_journal(const fs::path& path, std::uint32_t process, const JournalReader& reader) {
  std::ifstream file(path, std::ios::binary);
  std::string record(kFirstLine.size(), '\0');
  if (!file.read(record.data(), record.size())) return;
  if (record != kFirstLine) throw Error("{} was written by another version of warpsim", path.string());

  std::vector<std::shared_ptr<const results::Listing>> listings;
  while (read_record(file, record)) {
    Decoder decoder(record);
    switch (decode<Kind>(decoder)) {
      case Kind::Listing:
        listings.push_back(std::make_shared<results::Listing>(decode<results::Listing>(decoder)));
        break;
      case Kind::Activity:
        reader.on_activity(process, decode<results::Activity>(decoder));
        break;
      case Kind::Launch: {
        const auto number = decode<std::uint32_t>(decoder);
        auto launch = decode<results::LaunchProfile>(decoder);
        launch.listing = listings.at(number);
        reader.on_launch(process, std::move(launch));
      }
    }
  }
}

/// Names sort by time, and differ even after an exec, which keeps the process's id.
std::string new_file_name() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return fmt::format("{:020}-{}{}", now.count(), getpid(), kExtension);
}

}  // namespace

Journal::Journal(const fs::path& folder)
    : path_(folder / new_file_name()), file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {
  if (file_ < 0) throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
  write(std::string(kFirstLine));
}

Journal::~Journal() { close(file_); }

void Journal::append(results::LaunchProfile launch) {
  const std::lock_guard lock(mutex_);
  KnownKernel& kernel = introduce(*launch.listing);
  if (launch.cycles <= kFarLonger * kernel.cycles_with_window) launch.pipeline.reset();
  if (launch.pipeline) kernel.cycles_with_window = launch.cycles;
  write(record_of(Kind::Launch, kernel.number, launch));
}

void Journal::append(const results::Activity& activity) {
  const std::lock_guard lock(mutex_);
  write(record_of(Kind::Activity, const_cast<results::Activity&>(activity)));
}

Journal::KnownKernel& Journal::introduce(const results::Listing& listing) {
  const auto [entry, is_new] = kernels_.try_emplace(record_of(Kind::Listing, const_cast<results::Listing&>(listing)),
                                                    KnownKernel{static_cast<std::uint32_t>(kernels_.size())});
  if (is_new) write(entry->first);
  return entry->second;
}

void Journal::write(const std::string& record) {
  for (std::string_view rest = record; !rest.empty();) {
    const ssize_t written = ::write(file_, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(written);
    } else if (errno != EINTR) {
      throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
    }
  }
}

void read_journals(const fs::path& folder, const JournalReader& reader) {
  std::vector<fs::path> paths;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == kExtension) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  for (std::uint32_t process = 0; process < paths.size(); ++process) read_journal(paths[process], process, reader);
}

}  // namespace warpsim::report
