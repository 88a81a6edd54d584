#include "base/progress.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <new>

namespace warpsim {

struct ProgressBoard::Shared {
  std::atomic<std::uint64_t> launches;
  std::atomic<std::uint64_t> running;  ///< Its number, or 0.
  std::atomic<int> process;
  std::atomic<std::uint64_t> total;
  std::array<std::atomic<char>, 160> kernel;
  alignas(64) std::atomic<std::uint64_t> done;
};

ProgressBoard::ProgressBoard(const std::filesystem::path& folder) {
  constexpr int kAccess = PROT_READ | PROT_WRITE;
  void* memory = MAP_FAILED;
  if (const int file = folder.empty() ? -1 : open((folder / "progress").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
      file >= 0) {
    if (posix_fallocate(file, 0, sizeof(Shared)) == 0)
      memory = mmap(nullptr, sizeof(Shared), kAccess, MAP_SHARED, file, 0);
    close(file);
  }
  if (memory == MAP_FAILED) memory = mmap(nullptr, sizeof(Shared), kAccess, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  shared_ = static_cast<Shared*>(memory);
}

ProgressBoard::~ProgressBoard() { munmap(shared_, sizeof(Shared)); }

std::optional<ProgressBoard::Launch> ProgressBoard::running() const {
  Launch launch{
      .number = shared_->running, .process = shared_->process, .done = shared_->done, .total = shared_->total};
  for (const char letter : shared_->kernel) {
    if (letter == '\0') break;
    launch.kernel += letter;
  }
  const bool undisturbed = launch.number != 0 && launch.number == shared_->launches;
  return undisturbed ? std::optional(launch) : std::nullopt;
}

ProgressBoard::Posting::Posting(ProgressBoard& board, std::string_view kernel, std::uint64_t total)
    : board_(board), number_(++board.shared_->launches) {
  Shared& shared = *board.shared_;
  for (std::size_t at = 0; at <= kernel.size() && at < shared.kernel.size(); ++at) {
    shared.kernel[at].store(at < kernel.size() ? kernel[at] : '\0', std::memory_order_relaxed);
  }
  shared.process.store(getpid(), std::memory_order_relaxed);
  shared.total.store(total, std::memory_order_relaxed);
  shared.done.store(0, std::memory_order_relaxed);
  shared.running.store(number_, std::memory_order_release);
}

ProgressBoard::Posting::~Posting() { board_.shared_->running.compare_exchange_strong(number_, 0); }

std::atomic<std::uint64_t>& ProgressBoard::Posting::done() { return board_.shared_->done; }

}  // namespace warpsim
