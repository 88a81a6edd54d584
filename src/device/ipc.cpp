#include "device/ipc.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>

#include "device/allocations.hpp"
#include "device/context.hpp"
#include "device/modes/mode.hpp"
#include "device/system.hpp"
#include "memory/address_space.hpp"
#include "memory/arena.hpp"

namespace warpsim::device {
namespace {

constexpr std::size_t kCounterBytes = 2 * sizeof(std::uint64_t);

std::atomic<bool> exported_any = false;

struct Imports {
  struct Import {
    IpcHandle handle;
    memory::Range granules;
    int opens = 1;
  };

  std::mutex mutex;
  std::map<std::uint64_t, Import> by_address;
};

Imports& imports() {
  static Imports& instance = *new Imports;
  return instance;
}

std::uint64_t inode_of(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 ? status.st_ino : 0;
}

int open_exported(const IpcHandle& handle) {
  require(handle.process != getpid(), Status::InvalidContext);
  require(handle.process > 0 && handle.file >= 0 && handle.inode != 0);
  const int file = open(fmt::format("/proc/{}/fd/{}", handle.process, handle.file).c_str(), O_RDWR | O_CLOEXEC);
  if (file >= 0 && inode_of(file) == handle.inode) return file;
  const char* reason = file < 0 ? std::strerror(errno) : "it has been freed";
  if (file >= 0) close(file);
  throw Failure(Status::InvalidHandle, "cannot open an IPC handle of process {}: {}", handle.process, reason);
}

int make_counter_file() {
  const int file = memfd_create("warpsim-event", MFD_CLOEXEC);
  require(file >= 0 && ftruncate(file, kCounterBytes) == 0, Status::OperatingSystem);
  return file;
}

std::atomic<std::uint64_t>* map_counters(int file) {
  void* counters = mmap(nullptr, kCounterBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  require(counters != MAP_FAILED, Status::MapFailed);
  return static_cast<std::atomic<std::uint64_t>*>(counters);
}

}  // namespace

bool has_exported_memory() { return exported_any; }

IpcHandle export_memory(std::uint64_t address) {
  memory::AddressSpace& space = System::get().memory();
  const auto allocation = space.allocation_at(address);
  require(allocation && (allocation->kind == memory::Kind::Device || allocation->kind == memory::Kind::Pool));
  Context::current().drain();  // its pages are about to move
  const auto pages = space.share(address);
  require(pages.has_value(), Status::MapFailed);
  exported_any = true;
  System::get().mode().exported(allocation->range.begin);
  return {getpid(), pages->file, inode_of(pages->file), pages->offset, allocation->range.size};
}

std::uint64_t import_memory(Context& context, const IpcHandle& handle) {
  const std::scoped_lock lock(imports().mutex);
  for (auto& [address, import] : imports().by_address) {
    if (import.handle != handle) continue;
    ++import.opens;
    return address;
  }
  const int file = open_exported(handle);
  const auto granules = System::get().memory().reserve(handle.offset + handle.bytes, memory::kGranule);
  const bool attached = granules && memory::Arena::attach(*granules, file, 0);
  close(file);
  require(attached, Status::MapFailed);
  const std::uint64_t address = granules->begin + handle.offset;
  require(adopt(context, memory::Kind::Imported, {address, handle.bytes}), Status::MapFailed);
  imports().by_address[address] = {handle, *granules};
  return address;
}

void close_imported_memory(std::uint64_t address) {
  Context::current().drain();
  const std::scoped_lock lock(imports().mutex);
  const auto found = imports().by_address.find(address);
  require(found != imports().by_address.end());
  if (--found->second.opens > 0) return;
  release(address);
  System::get().memory().release(found->second.granules);
  imports().by_address.erase(found);
}

SharedCounters::SharedCounters() : file_(make_counter_file()), counters_(map_counters(file_)) {}
SharedCounters::SharedCounters(const IpcHandle& exported)
    : file_(open_exported(exported)), counters_(map_counters(file_)) {}

SharedCounters::~SharedCounters() {
  munmap(counters_, kCounterBytes);
  close(file_);
}

IpcHandle SharedCounters::export_handle() const { return {getpid(), file_, inode_of(file_), 0, kCounterBytes}; }

}  // namespace warpsim::device
