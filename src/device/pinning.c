#include "device/pinning.h"

#include "device/opencl.h"

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BARRIER_TIMEOUT_NANOSECONDS                                                                \
  20000000 /* the threads may be busy with another context's kernels */

typedef struct barrier {
  pthread_mutex_t lock;
  pthread_cond_t released;
  struct timespec deadline;
  cpu_set_t cores;
  int arrived_count;
  bool timed_out;
} barrier;

/* Blocks until there is one caller for each core, so that no thread runs two tasks. Returns the
 * index of this caller, or -1 after the timeout. */
static int wait_at_barrier(barrier *barrier) {
  pthread_mutex_lock(&barrier->lock);
  int index = barrier->arrived_count++;
  bool is_past_deadline = false;
  while (barrier->arrived_count < CPU_COUNT(&barrier->cores) && !barrier->timed_out) {
    barrier->timed_out = is_past_deadline;
    if (!is_past_deadline)
      is_past_deadline =
          pthread_cond_timedwait(&barrier->released, &barrier->lock, &barrier->deadline);
  }
  if (barrier->timed_out) index = -1;
  pthread_cond_broadcast(&barrier->released);
  pthread_mutex_unlock(&barrier->lock);
  return index;
}

static void CL_CALLBACK bind_thread_to_core(void *argument) {
  barrier *barrier = *(struct barrier **)argument;
  int index = wait_at_barrier(barrier);
  for (int core = 0; index >= 0; core++) {
    if (!CPU_ISSET(core, &barrier->cores) || index-- > 0) continue;
    cpu_set_t single_core;
    CPU_ZERO(&single_core);
    CPU_SET(core, &single_core);
    (void)sched_setaffinity(0, sizeof single_core, &single_core);
  }
}

/* With fewer work-groups than threads, any of the threads may run them, so pinning does not apply.
 */
static bool has_work_group_per_core(const device *device, cpu_set_t *cores) {
  int work_group_count = device->work_group_count;
  return work_group_count > 1 && work_group_count == device->descriptor->info.compute_units &&
         sched_getaffinity(0, sizeof *cores, cores) == 0 && CPU_COUNT(cores) == work_group_count;
}

centrik_status pin_driver_threads(device *device) {
  cpu_set_t cores;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment
  if (!device->descriptor->is_pocl_cpu || getenv("POCL_AFFINITY") ||
      !has_work_group_per_core(device, &cores))
    return CENTRIK_OK;
  barrier *barrier = NULL;
  ALLOCATE(device->arena, barrier, 1);
  *barrier = (struct barrier){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .cores = cores};
  clock_gettime(CLOCK_REALTIME, &barrier->deadline);
  long nanoseconds = barrier->deadline.tv_nsec + BARRIER_TIMEOUT_NANOSECONDS;
  barrier->deadline.tv_sec += nanoseconds / 1000000000;
  barrier->deadline.tv_nsec = nanoseconds % 1000000000;
  cl_command_queue queue = clCreateCommandQueue(device->handles->context, device->handles->id,
                                                CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  if (!queue) return CENTRIK_OK;
  for (int i = 0; i < device->work_group_count; i++)
    clEnqueueNativeKernel(queue, bind_thread_to_core, (void *)&barrier, sizeof(void *), 0, NULL,
                          NULL, 0, NULL, NULL);
  clFinish(queue);
  clReleaseCommandQueue(queue);
  return CENTRIK_OK;
}
#else
centrik_status pin_driver_threads(device *device) {
  (void)device;
  return CENTRIK_OK;
}
#endif
