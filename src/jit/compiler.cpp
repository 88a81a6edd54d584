#include "jit/compiler.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "jit/disk_cache.hpp"
#include "jit/llvm/plugin.hpp"

namespace warpsim::jit {
namespace {

/// Against a busy core, that is about a sixth of its time.
constexpr int kNiceness = 7;

const Plugin& load_plugin() {
  void* library = dlopen(kPluginFile, RTLD_NOW | RTLD_LOCAL);
  const void* plugin = library != nullptr ? dlsym(library, kPluginSymbol) : nullptr;
  if (plugin == nullptr) throw Error("cannot load the compiler: {}", dlerror());
  return *static_cast<const Plugin*>(plugin);
}

std::string module_of(const std::string& function, const std::string& body) {
  return fmt::format(
      "define i32 @{}(ptr %warp, ptr %execute, ptr %part) nounwind \"min-legal-vector-width\"=\"512\" "
      "\"prefer-vector-width\"=\"512\" {{\n{}}}\n!0 = !{{!\"branch_weights\", i32 2000, i32 1}}\n",
      function, body);
}

class Compiler {
 public:
  exec::Accelerator::Entry compile(const std::string& body, exec::CpuLevel level) {
    constexpr std::array kProcessors{"x86-64", "x86-64-v3", "x86-64-v4"};
    const char* processor = kProcessors[static_cast<unsigned>(level)];
    const std::string key = digest(processor + module_of(WARPSIM_COMPILER_VERSION, body));
    const std::string function = "region_" + key;

    const std::lock_guard lock(mutex_);
    void*& address = linked_[key];
    if (address == nullptr) {
      if (plugin_ == nullptr) plugin_ = &load_plugin();
      std::optional<std::string> object = cache_.find(key);
      if (!object) {
        object = plugin_->compile(module_of(function, body), processor);
        cache_.keep(key, *object);
      }
      address = plugin_->link(*object, function.c_str());
    }
    return reinterpret_cast<exec::Accelerator::Entry>(address);
  }

 private:
  std::mutex mutex_;
  const Plugin* plugin_ = nullptr;
  DiskCache cache_{cache_folder() / "jit"};
  std::map<std::string, void*> linked_;
};

class Background {
 public:
  Background() {
    start_thread("warpsim-jit", [this] { serve(); });
  }

  void post(std::function<void()> job) {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
    posted_.notify_one();
  }

 private:
  [[noreturn]] void serve() {
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNiceness);
    for (;;) {
      std::unique_lock lock(mutex_);
      posted_.wait(lock, [&] { return !jobs_.empty(); });
      const std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> jobs_;
};

}  // namespace

// Neither is ever destroyed: the program may exit while they work.

exec::Accelerator::Entry compile(const std::string& body, exec::CpuLevel level) {
  static auto* const compiler = new Compiler;
  return compiler->compile(body, level);
}

void in_background(std::function<void()> job) {
  static auto* const background = new Background;
  background->post(std::move(job));
}

}  // namespace warpsim::jit
