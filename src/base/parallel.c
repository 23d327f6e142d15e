/* Each call takes idle workers from the pool, and creates more if there are too few, so no call
 * waits for another. Workers sleep between calls, until the process exits or unloads the library.
 */
#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

enum { MAX_WORKERS = 4 * PARALLEL_MAX_THREADS };

/* One call of parallel_run. */
typedef struct batch {
  void (*work)(void *user, int thread_index);
  void *user;
  int running_count;
  pthread_cond_t finished;
} batch;

#ifdef __linux__
typedef cpu_set_t core_mask;
#else
typedef int core_mask;
#endif

typedef struct worker {
  pthread_t thread;
  pthread_cond_t wake;
  batch *batch; /* NULL while the worker is idle */
  int thread_index;
  core_mask cores; /* the affinity that it was last given */
} worker;

/* `lock` guards the other fields, each worker's fields and each batch's running_count. */
static struct {
  pthread_mutex_t lock;
  worker workers[MAX_WORKERS];
  int worker_count;
  bool is_closed;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

int get_core_count(void) {
  long core_count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) core_count = CPU_COUNT(&allowed);
#endif
  if (core_count < 1) return 1;
  return core_count < PARALLEL_MAX_THREADS ? (int)core_count : PARALLEL_MAX_THREADS;
}

/* Returns the caller's cores, less the current one if the others suffice for worker_count. Linux
 * often wakes a thread on the core of its waker, and is slow to move it. */
static core_mask select_worker_cores(int worker_count) {
  core_mask cores = {0};
#ifdef __linux__
  if (sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) > worker_count)
    CPU_CLR(sched_getcpu(), &cores);
#endif
  (void)worker_count;
  return cores;
}

static void set_worker_cores(worker *worker, const core_mask *cores) {
#ifdef __linux__
  if (!CPU_EQUAL(&worker->cores, cores))
    pthread_setaffinity_np(worker->thread, sizeof *cores, cores);
#endif
  worker->cores = *cores;
}

static void lock_pool(void) {
  pthread_mutex_lock(&pool.lock);
}

static void unlock_pool(void) {
  pthread_mutex_unlock(&pool.lock);
}

/* A forked child has none of the workers. */
static void reset_pool_in_child(void) {
  pool.worker_count = 0;
  unlock_pool();
}

static void *run_worker(void *argument) {
  worker *worker = argument;
  lock_pool();
  while (worker->batch || !pool.is_closed) {
    batch *batch = worker->batch;
    if (!batch) {
      pthread_cond_wait(&worker->wake, &pool.lock);
      continue;
    }
    unlock_pool();
    batch->work(batch->user, worker->thread_index);
    lock_pool();
    worker->batch = NULL;
    if (--batch->running_count == 0) pthread_cond_signal(&batch->finished);
  }
  unlock_pool();
  return NULL;
}

__attribute__((constructor)) static void open_pool(void) {
  pool.is_closed = pthread_atfork(lock_pool, unlock_pool, reset_pool_in_child) != 0;
}

/* Joins the idle workers, which would otherwise outlive their code after dlclose. */
__attribute__((destructor)) static void close_pool(void) {
  lock_pool();
  pool.is_closed = true;
  for (worker *worker = pool.workers; worker < pool.workers + pool.worker_count; worker++) {
    if (worker->batch) continue;
    pthread_cond_signal(&worker->wake);
    unlock_pool();
    pthread_join(worker->thread, NULL);
    lock_pool();
  }
  unlock_pool();
}

/* A worker outlives the call that created it, so it must not receive the application's signals. */
static bool start_worker(worker *worker) {
  static const int fault_signals[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV};
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (size_t i = 0; i < sizeof fault_signals / sizeof *fault_signals; i++)
    sigdelset(&blocked, fault_signals[i]);
  *worker = (struct worker){.wake = PTHREAD_COND_INITIALIZER};
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  bool is_started = pthread_create(&worker->thread, NULL, run_worker, worker) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return is_started;
}

/* Returns the first idle worker from *cursor on, or a new one, or NULL. The pool must be locked. */
static worker *acquire_worker(int *cursor) {
  if (pool.is_closed) return NULL;
  while (*cursor < pool.worker_count && pool.workers[*cursor].batch) ++*cursor;
  if (*cursor < pool.worker_count) return &pool.workers[*cursor];
  if (*cursor == MAX_WORKERS || !start_worker(&pool.workers[*cursor])) return NULL;
  return &pool.workers[pool.worker_count++];
}

/* Assigns the indices from 1 on to workers, and returns the first index that has none. */
static int dispatch_batch(batch *batch, int thread_count) {
  worker *assigned[PARALLEL_MAX_THREADS];
  core_mask cores = select_worker_cores(thread_count - 1);
  int end = 1;
  lock_pool();
  for (int cursor = 0; end < thread_count && (assigned[end] = acquire_worker(&cursor)); end++) {
    set_worker_cores(assigned[end], &cores);
    assigned[end]->batch = batch;
    assigned[end]->thread_index = end;
  }
  batch->running_count = end - 1;
  unlock_pool();
  for (int i = 1; i < end; i++) pthread_cond_signal(&assigned[i]->wake);
  return end;
}

void parallel_run(int thread_count, void (*work)(void *, int), void *user) {
  if (thread_count == 1) work(user, 0);
  if (thread_count <= 1) return;
  batch batch = {.work = work, .user = user, .finished = PTHREAD_COND_INITIALIZER};
  int first_unassigned = dispatch_batch(&batch, thread_count);
  work(user, 0);
  for (int i = first_unassigned; i < thread_count; i++) work(user, i);
  lock_pool();
  while (batch.running_count > 0) pthread_cond_wait(&batch.finished, &pool.lock);
  unlock_pool();
  pthread_cond_destroy(&batch.finished);
}

typedef struct parallel_loop {
  int thread_count;
  int64_t count;
  void (*work)(void *user, int64_t index);
  void *user;
} parallel_loop;

static void run_loop_range(void *user, int thread_index) {
  const parallel_loop *loop = user;
  int64_t end = loop->count * (thread_index + 1) / loop->thread_count;
  for (int64_t index = loop->count * thread_index / loop->thread_count; index < end; index++)
    loop->work(loop->user, index);
}

void parallel_for(int thread_count, int64_t count, void (*work)(void *user, int64_t index),
                  void *user) {
  parallel_run(thread_count, run_loop_range, &(parallel_loop){thread_count, count, work, user});
}
