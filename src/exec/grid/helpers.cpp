#include "exec/grid/helpers.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "base/threads.hpp"

namespace warpsim::exec {
namespace {

struct Job {
  const std::function<void()>& work;
  unsigned wanted;
  unsigned running = 0;
};

/// Threads that all launches share. They start when first wanted, and last as long as the process.
class Helpers {
 public:
  void run(Job& job) {
    {
      const std::lock_guard lock(mutex_);
      for (; threads_ < job.wanted; ++threads_) start_thread("warpsim-helper", [this] { serve(); });
      jobs_.push_back(&job);
    }
    posted_.notify_all();
    job.work();

    std::unique_lock lock(mutex_);
    std::erase(jobs_, &job);
    left_.wait(lock, [&] { return job.running == 0; });
  }

 private:
  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);;) {
      posted_.wait(lock, [&] { return !jobs_.empty(); });
      Job& job = *jobs_.front();
      if (--job.wanted == 0) jobs_.erase(jobs_.begin());
      ++job.running;
      lock.unlock();
      job.work();
      lock.lock();
      if (--job.running == 0) left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable left_;
  std::vector<Job*> jobs_;
  unsigned threads_ = 0;
};

}  // namespace

void work_together(unsigned helpers, const std::function<void()>& work) {
  if (helpers == 0) return work();
  static auto* const pool = new Helpers;  // never destroyed: a kernel may be running while the program exits
  Job job{work, helpers};
  pool->run(job);
}

}  // namespace warpsim::exec
