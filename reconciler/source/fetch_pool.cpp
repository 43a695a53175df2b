#include "source/fetch_pool.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <iterator>
#include <list>
#include <mutex>
#include <sstream>
#include <system_error>
#include <thread>
#include <utility>

#include "base/file.h"
#include "base/log.h"

namespace weft::source {
namespace {

// Whether a thread, or any process below it, is running or ready to.
bool WantsAProcessor(pid_t thread) {
  const std::string task = fmt::format("/proc/{0}/task/{0}/", thread);
  if (ReadFile(task + "stat").value_or("").contains(") R ")) return true;
  std::istringstream children(ReadFile(task + "children").value_or(""));
  return std::any_of(std::istream_iterator<pid_t>(children), {}, WantsAProcessor);
}

}  // namespace

struct FetchPool::Job {
  std::function<void(std::stop_token)> run;
  std::stop_source stop;
  bool urgent = false;
  std::string server;
  std::size_t round = 0;  // A queue is in the order of rounds, and a round has one job for each server.
  Instant started;
  Instant review_at;
  bool young = true;
  pid_t thread_id = 0;
  std::jthread thread;
};

// Each job has a thread. One more, the dispatcher, lives for as long as any job is queued.
struct FetchPool::State {
  using Jobs = std::list<Job>;

  void Dispatch() {
    std::unique_lock lock(mutex);
    while (!closing && !(urgent.empty() && routine.empty())) {
      const Instant next = std::min(StartDue(urgent), StartDue(routine));
      if (next != Instant::max()) changed.wait_until(lock, next);
    }
    dispatching = false;
  }

  // Gives the time at which the queue's next job may start.
  Instant StartDue(Jobs& queue) {
    while (!queue.empty()) {
      const Instant now = std::chrono::steady_clock::now();
      if (const Instant free_at = PlaceFreeAt(queue.front().urgent, now); free_at > now) return free_at;
      const auto job = queue.begin();
      try {
        job->thread = std::jthread([this, job] { Work(job); });
      } catch (const std::system_error& error) {
        log::Warning("cannot start a thread for a fetch", {{"error", error.what()}});
        return now + std::chrono::seconds(1);
      }
      job->started = now;
      job->review_at = now + limits.youth;
      running.splice(running.begin(), queue, job);
    }
    return Instant::max();
  }

  Instant PlaceFreeAt(bool for_urgent, Instant now) {
    std::size_t young = 0;
    Instant next_review = Instant::max();
    for (Job& job : running) {
      if (job.urgent != for_urgent || !job.young) continue;
      if (job.review_at <= now) {
        job.young = now < job.started + limits.longest_youth &&
                    (job.thread_id == 0 || WantsAProcessor(job.thread_id));
        job.review_at = now + limits.youth;
      }
      if (!job.young) continue;
      ++young;
      next_review = std::min(next_review, job.review_at);
    }
    return young < limits.young_jobs ? now : next_review;
  }

  void Work(Jobs::iterator job) {
    std::unique_lock lock(mutex);
    job->thread_id = gettid();
    lock.unlock();
    if (!job->stop.stop_requested()) job->run(job->stop.get_token());
    job->run = nullptr;  // What it owns goes outside the lock.

    // A thread cannot join itself, so each joins the one that finished before it.
    lock.lock();
    const std::jthread earlier = std::exchange(finished, std::move(job->thread));
    running.erase(job);
    changed.notify_all();
    lock.unlock();
  }

  FetchLimits limits;
  std::mutex mutex;
  std::condition_variable changed;
  Jobs urgent;
  Jobs routine;
  Jobs running;
  bool dispatching = false;
  bool closing = false;
  std::jthread dispatcher;
  std::jthread finished;
};

FetchPool::Handle& FetchPool::Handle::operator=(Handle&& other) noexcept {
  stop_.request_stop();
  stop_ = std::move(other.stop_);
  return *this;
}

FetchPool::Handle::~Handle() { stop_.request_stop(); }

FetchPool::FetchPool(FetchLimits limits) : state_(new State{.limits = limits}) {}

FetchPool::~FetchPool() {
  std::unique_lock lock(state_->mutex);
  state_->closing = true;
  state_->changed.notify_all();
  for (Job& job : state_->running) job.stop.request_stop();
  state_->changed.wait(lock, [&] { return state_->running.empty(); });
}

FetchPool::Handle FetchPool::Submit(std::function<void(std::stop_token)> job, bool urgent,
                                    std::string server) {
  const std::lock_guard lock(state_->mutex);
  auto& queue = urgent ? state_->urgent : state_->routine;
  std::size_t round = queue.empty() ? 0 : queue.front().round;
  const auto last_for_server = std::ranges::find(queue.rbegin(), queue.rend(), server, &Job::server);
  if (last_for_server != queue.rend()) round = last_for_server->round + 1;
  const auto place = std::ranges::upper_bound(queue, round, {}, &Job::round);
  Handle handle(
      queue
          .insert(place,
                  Job{.run = std::move(job), .urgent = urgent, .server = std::move(server), .round = round})
          ->stop);
  if (!state_->dispatching && !state_->closing) {
    state_->dispatcher = std::jthread([state = state_.get()] { state->Dispatch(); });
    state_->dispatching = true;
  }
  state_->changed.notify_all();
  return handle;
}

}  // namespace weft::source
