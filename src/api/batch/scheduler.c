#include "api/batch/scheduler.h"

#include "api/batch/worker_contexts.h"
#include "base/numbers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum {
  TASK_VALUES_PER_WORK_GROUP = 1 << 16,
  MAX_TASK_VALUES = 1 << 21,
  PROBLEM_OVERHEAD_ROWS = 64,    /* a problem's padding in a shared launch */
  MIN_WORKER_PROBLEMS = 4,       /* fewer do not amortize loading the kernels in each worker */
  MIN_PARALLEL_VALUES = 1 << 16, /* a smaller problem gains little from several threads */
  MAX_PROBLEM_SPEEDUP = 8,       /* that a problem is assumed to gain from them */
  WORKER_BYTES_PER_VALUE = 128,  /* ample for a problem's rows, row state and optimizations */
  POLL_NANOSECONDS = 20000000,
  CANCELLED_INDEX = -1
};

typedef struct scheduler {
  batch *batch;
  bool *is_claimed;
  int64_t next_index;          /* every problem before it is claimed */
  int running_count;           /* tasks that are claimed and not finished */
  _Atomic int64_t solved_rows; /* for the progress */
  /* The lowest index that failed, CANCELLED_INDEX, or problem_count. Later problems are abandoned.
   */
  _Atomic int64_t failed_index;
  centrik_status status;
  error_state error_state; /* of that problem */
  pthread_mutex_t mutex;   /* guards the fields that are not atomic */
  pthread_cond_t task_finished;
} scheduler;

/* The problems [first, end), on one context. */
typedef struct task {
  scheduler *scheduler;
  centrik_context *context;
  bool is_on_calling_thread;
  int64_t first;
  int64_t end;
} task;

static void record_failure(scheduler *scheduler, int64_t index, centrik_status status,
                           const error_state *cause) {
  pthread_mutex_lock(&scheduler->mutex);
  if (index < scheduler->failed_index) {
    scheduler->failed_index = index;
    scheduler->status = status;
    scheduler->error_state = *cause;
  }
  pthread_mutex_unlock(&scheduler->mutex);
}

/* Calls the caller's progress callback, so it must run on the calling thread. */
static void report_progress(scheduler *scheduler, bool is_compiling) {
  batch *batch = scheduler->batch;
  job *job = &batch->call.job;
  if (scheduler->failed_index == CANCELLED_INDEX) return;
  double fraction = (double)scheduler->solved_rows /
                    (double)max_int64(batch->first_rows[batch->problem_count], 1);
  centrik_status status =
      is_compiling ? job_report_compiling(job) : job_report(job, "solving problems", fraction, NAN);
  if (status != CENTRIK_OK)
    record_failure(scheduler, CANCELLED_INDEX, CENTRIK_CANCELLED, job->arena.error_state);
}

static int poll_task(void *user, const centrik_progress *progress) {
  const task *task = user;
  if (task->is_on_calling_thread) {
    task->scheduler->batch->call.job.progress.device = progress->device;
    report_progress(task->scheduler, strcmp(progress->stage, CENTRIK_STAGE_COMPILING) == 0);
  }
  return task->scheduler->failed_index < task->first;
}

static centrik_options get_task_options(task *task, int64_t index) {
  centrik_options options = batch_get_options(task->scheduler->batch, index);
  options.progress = poll_task;
  options.progress_user = task;
  return options;
}

static void run_task(task *task) {
  scheduler *scheduler = task->scheduler;
  const batch *batch = scheduler->batch;
  centrik_status status = CENTRIK_OK;
  const centrik_matrix *first = &batch->problems[task->first];
  if (batch->solver->can_join && batch->solver->can_join(first, first, &batch->options)) {
    centrik_options options = get_task_options(task, task->first);
    status = batch->solver->solve_together(task->context, first, (int)(task->end - task->first),
                                           &options, batch->results + task->first);
  }
  if (status != CENTRIK_OK && status != CENTRIK_ERROR_DATA && status != CENTRIK_ERROR_MEMORY)
    record_failure(scheduler, task->first, status, &task->context->error_state);
  for (int64_t i = task->first; i < task->end && i < scheduler->failed_index; i++) {
    centrik_options options = get_task_options(task, i);
    status = batch->results[i] ? CENTRIK_OK
                               : batch->solver->solve_one(task->context, &batch->problems[i],
                                                          &options, &batch->results[i]);
    if (status != CENTRIK_OK) record_failure(scheduler, i, status, &task->context->error_state);
    scheduler->solved_rows += batch->problems[i].rows;
  }
}

/* Returns the end of the longest task from `first` on that suits the context's device. The first
 * task of a batch has one problem, because the workers wait for it. */
static int64_t find_task_end(const scheduler *scheduler, const centrik_context *context,
                             int64_t first) {
  const batch *batch = scheduler->batch;
  const centrik_matrix *problems = batch->problems;
  if (!batch->solver->can_join || first == 0) return first + 1;
  int64_t work_group_count = context->device_count ? context->devices[0]->work_group_count : 1;
  int64_t max_values = min_int64(TASK_VALUES_PER_WORK_GROUP * work_group_count, MAX_TASK_VALUES);
  int64_t end = first;
  for (int64_t value_count = 0;
       end < batch->problem_count && !scheduler->is_claimed[end] && value_count < max_values;
       end++) {
    if (!batch->solver->can_join(&problems[first], &problems[end], &batch->options)) break;
    value_count += (problems[end].rows + PROBLEM_OVERHEAD_ROWS) * problems[end].columns;
  }
  return max_int64(end, first + 1);
}

/* Runs the task of the next unclaimed problems. Returns false if none is left. */
static bool run_next_task(scheduler *scheduler, centrik_context *context,
                          bool is_on_calling_thread) {
  task task = {scheduler, context, .is_on_calling_thread = is_on_calling_thread};
  pthread_mutex_lock(&scheduler->mutex);
  int64_t end = scheduler->failed_index;
  while (scheduler->next_index < end && scheduler->is_claimed[scheduler->next_index])
    scheduler->next_index++;
  task.first = scheduler->next_index;
  if (task.first < end) {
    scheduler->next_index = task.end = find_task_end(scheduler, context, task.first);
    scheduler->running_count++;
  }
  pthread_mutex_unlock(&scheduler->mutex);
  if (task.first >= end) return false;
  run_task(&task);
  pthread_mutex_lock(&scheduler->mutex);
  scheduler->running_count--;
  pthread_cond_signal(&scheduler->task_finished);
  pthread_mutex_unlock(&scheduler->mutex);
  if (is_on_calling_thread) report_progress(scheduler, false);
  return true;
}

/* Returns whether a task is still running after a wait of at most POLL_NANOSECONDS. */
static bool wait_for_tasks(scheduler *scheduler) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_nsec += POLL_NANOSECONDS;
  deadline.tv_sec += deadline.tv_nsec / 1000000000;
  deadline.tv_nsec %= 1000000000;
  pthread_mutex_lock(&scheduler->mutex);
  if (scheduler->running_count > 0)
    (void)pthread_cond_timedwait(&scheduler->task_finished, &scheduler->mutex, &deadline);
  bool is_running = scheduler->running_count > 0;
  pthread_mutex_unlock(&scheduler->mutex);
  return is_running;
}

static void run_worker(void *user, int thread_index) {
  scheduler *scheduler = user;
  centrik_context *context =
      scheduler->batch->call.context->worker_contexts->contexts[thread_index];
  while (run_next_task(scheduler, context, thread_index == 0)) continue;
  while (thread_index == 0 && wait_for_tasks(scheduler)) report_progress(scheduler, false);
}

/* A read callback is called from one thread at a time. A problem must also fit a worker's memory,
 * and must not leave the other workers idle for long. */
static bool suits_worker(const batch *batch, int64_t index) {
  const centrik_context *context = batch->call.context;
  const centrik_matrix *rows = &batch->problems[index];
  const centrik_matrix *centers = batch_get_options(batch, index).init_centers;
  double value_count = (double)rows->rows * (double)rows->columns;
  int64_t speedup = min_int64(count_workers(context), MAX_PROBLEM_SPEEDUP);
  bool is_dominant = value_count >= MIN_PARALLEL_VALUES &&
                     rows->rows * speedup > batch->first_rows[batch->problem_count];
  return rows->values && (!centers || centers->values) && !is_dominant &&
         value_count * WORKER_BYTES_PER_VALUE <= (double)get_worker_memory_limit(context);
}

static bool should_start_workers(const scheduler *scheduler) {
  const batch *batch = scheduler->batch;
  return count_workers(batch->call.context) > 1 &&
         scheduler->failed_index - scheduler->next_index >= MIN_WORKER_PROBLEMS;
}

static centrik_status run_tasks_on_workers(scheduler *scheduler) {
  const batch *batch = scheduler->batch;
  centrik_context *context = batch->call.context;
  TRY(open_worker_contexts(context));
  int64_t worker_problem_count = 0;
  for (int64_t i = scheduler->next_index; i < batch->problem_count; i++) {
    scheduler->is_claimed[i] = !suits_worker(batch, i);
    worker_problem_count += !scheduler->is_claimed[i];
  }
  for (int64_t i = scheduler->next_index; i < scheduler->failed_index; i++) {
    if (scheduler->is_claimed[i]) run_task(&(task){scheduler, context, true, i, i + 1});
  }
  parallel_run((int)clamp_int64(worker_problem_count, 1, context->worker_contexts->count),
               run_worker, scheduler);
  return CENTRIK_OK;
}

/* The first task runs on the caller's context. It selects the device, and compiles the kernels
 * once, so that the workers find them in the cache. */
static centrik_status run_all_tasks(scheduler *scheduler) {
  const batch *batch = scheduler->batch;
  while (run_next_task(scheduler, batch->call.context, true)) {
    if (should_start_workers(scheduler)) TRY(run_tasks_on_workers(scheduler));
  }
  if (scheduler->failed_index == CANCELLED_INDEX)
    return FAIL(&batch->call.context->error_state, CENTRIK_CANCELLED, "cancelled");
  if (scheduler->status == CENTRIK_OK) return CENTRIK_OK;
  return batch_report_error(batch, scheduler->failed_index, scheduler->status,
                            scheduler->error_state);
}

centrik_status schedule_batch(batch *batch) {
  scheduler scheduler = {.batch = batch,
                         .failed_index = batch->problem_count,
                         .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .task_finished = PTHREAD_COND_INITIALIZER};
  batch->call.job.progress.device = "";
  ALLOCATE(&batch->call.job.arena, scheduler.is_claimed, batch->problem_count);
  centrik_status status = run_all_tasks(&scheduler);
  pthread_cond_destroy(&scheduler.task_finished);
  pthread_mutex_destroy(&scheduler.mutex);
  return status;
}
