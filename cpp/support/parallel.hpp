// The one place where the core starts threads, and how long work is stopped.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "support/types.hpp"

namespace fastsindy {

// How many threads OpenMP would use here: 1 without OpenMP, and 1 in a forked child, where libgomp hangs.
int available_threads();

// The thread budget of one call into the core, and its link to the caller.
class Execution {
 public:
  // `poll` gets the work reported so far. It runs on the constructing thread only, about 20 times a
  // second, and stops the call by throwing.
  explicit Execution(int threads = 1, std::function<void(Index)> poll = {});

  // The threads worth starting for about this many floating-point operations.
  int threads_for(double operations) const;

  // Long loops call this every few milliseconds or more often, from any thread. Throws once the call has
  // been interrupted or another thread has failed.
  void checkpoint(Index work_done = 0);

  // Runs body(task) for every task in [0, tasks), on threads_for(operations) threads, in no fixed order.
  // Rethrows the first exception. Nested calls run serially.
  void parallel_for(Index tasks, double operations, const std::function<void(Index)>& body);

 private:
  int threads_;
  std::function<void(Index)> poll_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point last_poll_ = std::chrono::steady_clock::now();
  std::atomic<Index> work_done_ = 0;
  std::atomic<bool> failed_ = false;
  bool in_parallel_ = false;
};

}  // namespace fastsindy
