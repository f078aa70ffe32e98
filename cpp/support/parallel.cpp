#include "support/parallel.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#ifdef _OPENMP
#include <omp.h>
#ifndef _WIN32
#include <pthread.h>
#endif
#endif

namespace fastsindy {
namespace {

// Unwinds the other threads of a parallel_for after one has failed.
struct Abandoned : std::exception {};

std::atomic<bool> in_forked_child = false;
#if defined(_OPENMP) && !defined(_WIN32)
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
#endif

constexpr double kOperationsPerThread = 1e6;
constexpr std::chrono::milliseconds kPollInterval{50};

}  // namespace

int available_threads() {
#ifdef _OPENMP
  if (!in_forked_child) return omp_get_max_threads();
#endif
  return 1;
}

Execution::Execution(int threads, std::function<void(Index)> poll)
    : threads_(in_forked_child ? 1 : std::max(threads, 1)), poll_(std::move(poll)) {}

int Execution::threads_for(double operations) const {
  if (in_parallel_) return 1;
  return static_cast<int>(std::clamp(operations / kOperationsPerThread, 1.0, static_cast<double>(threads_)));
}

void Execution::checkpoint(Index work_done) {
  if (work_done > 0) work_done_.fetch_add(work_done, std::memory_order_relaxed);
  if (failed_.load(std::memory_order_relaxed)) throw Abandoned{};
  if (!poll_ || std::this_thread::get_id() != owner_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_poll_ < kPollInterval) return;
  last_poll_ = now;
  poll_(work_done_.load(std::memory_order_relaxed));
}

void Execution::parallel_for(Index tasks, double operations, const std::function<void(Index)>& body) {
  const int threads = static_cast<int>(std::min<Index>(threads_for(operations), tasks));
  if (threads <= 1) {
    for (Index task = 0; task < tasks; ++task) {
      checkpoint();
      body(task);
    }
    return;
  }

  std::exception_ptr first_error;
  const auto guarded = [&](const auto& step) {
    try {
      step();
    } catch (...) {
      if (!failed_.exchange(true)) first_error = std::current_exception();
    }
  };
  std::atomic<Index> next = 0;
  std::atomic<Index> finished = 0;
  in_parallel_ = true;
#ifdef _OPENMP
#pragma omp parallel num_threads(threads)
#endif
  {
    for (Index task = next++; task < tasks; task = next++) {
      guarded([&] {
        checkpoint();
        body(task);
      });
      ++finished;
    }
    // Only the calling thread can see an interrupt, so it keeps looking while the others finish.
    while (std::this_thread::get_id() == owner_ && finished < tasks && !failed_) {
      guarded([&] { checkpoint(); });
      std::this_thread::yield();
    }
  }
  in_parallel_ = false;
  failed_ = false;
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace fastsindy
