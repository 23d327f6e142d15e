#include "device/discovery/cost_model.h"

#include "base/cgroup.h"
#include "base/numbers.h"
#include "base/parallel.h"

#include <math.h>

#define CPU_OPERATIONS_PER_LANE_SECOND 4e9
#define GPU_OPERATIONS_PER_LANE_SECOND 1e9
#define READ_BYTES_PER_THREAD_SECOND 1e10
#define HOST_READ_BYTES_PER_SECOND 1e11
#define DEDICATED_READ_BYTES_PER_SECOND 4e11
#define UPLOAD_BYTES_PER_SECOND 1e10
#define CPU_WAIT_SECONDS 1e-5
#define GPU_WAIT_SECONDS 4e-5
#define GPU_OPEN_SECONDS 0.3
#define GPU_VERIFY_SECONDS 3.0 /* the known-answer test, and the first build of each kernel */

enum { GPU_WORK_GROUPS_PER_UNIT = 8, GPU_LANES_PER_UNIT = 64, INTEL_GPU_LANES_PER_UNIT = 8 };

/* A CPU runs one work-group on each thread, which enforces `threads` on every runtime. */
int get_work_group_count(const device_descriptor *descriptor, const settings *settings) {
  int64_t unit_count = max_int64(descriptor->info.compute_units, 1);
  if (!descriptor->is_cpu) return (int)unit_count * GPU_WORK_GROUPS_PER_UNIT;
  if (settings->threads > 0) return (int)min_int64(settings->threads, unit_count);
  int core_count = get_core_count();
  return (int)(core_count < PARALLEL_MAX_THREADS ? min_int64(core_count, unit_count) : unit_count);
}

/* The slowest GPUs have 8 lanes in a compute unit, and share the host's memory. */
double get_launch_sizing_rate(const device_descriptor *descriptor, const settings *settings) {
  double work_group_rate =
      descriptor->is_cpu
          ? CPU_OPERATIONS_PER_LANE_SECOND * (double)max_int64(descriptor->native_float_width, 1)
          : (descriptor->has_dedicated_memory ? 8e9 : 2e9) / GPU_WORK_GROUPS_PER_UNIT;
  return work_group_rate * get_work_group_count(descriptor, settings);
}

/* The default leaves dedicated memory for the driver, and host memory for the process. */
int64_t get_memory_limit(const device_descriptor *descriptor, const settings *settings) {
  if (settings->memory_limit) return settings->memory_limit;
  int64_t bytes = descriptor->info.memory_bytes;
  return descriptor->has_dedicated_memory ? bytes / 10 * 9
                                          : min_int64(bytes, get_host_memory_bytes() / 4 * 3);
}

/* Kernels are limited by arithmetic or by memory bandwidth, whichever is slower. */
static double estimate_kernel_seconds(workload workload, double operations_per_second,
                                      double bytes_per_second) {
  return fmax(workload.operation_count / operations_per_second,
              workload.pass_count * workload.input_bytes / bytes_per_second);
}

static double estimate_cpu_seconds(const device_descriptor *cpu, const settings *settings,
                                   workload workload) {
  double bandwidth = fmin(READ_BYTES_PER_THREAD_SECOND * get_work_group_count(cpu, settings),
                          HOST_READ_BYTES_PER_SECOND);
  return estimate_kernel_seconds(workload, get_launch_sizing_rate(cpu, settings), bandwidth) +
         workload.wait_count * CPU_WAIT_SECONDS;
}

static double estimate_gpu_seconds(const device_descriptor *gpu, const settings *settings,
                                   workload workload) {
  double lane_count = (double)max_int64(gpu->info.compute_units, 1) *
                      (gpu->is_intel ? INTEL_GPU_LANES_PER_UNIT : GPU_LANES_PER_UNIT);
  double bandwidth =
      gpu->has_dedicated_memory ? DEDICATED_READ_BYTES_PER_SECOND : HOST_READ_BYTES_PER_SECOND;
  /* Rows beyond the memory limit are uploaded again in each pass. */
  double resident_bytes = fmin(workload.input_bytes, (double)get_memory_limit(gpu, settings));
  double upload_bytes =
      resident_bytes + (workload.input_bytes - resident_bytes) * workload.pass_count;
  return estimate_kernel_seconds(workload, lane_count * GPU_OPERATIONS_PER_LANE_SECOND, bandwidth) +
         upload_bytes / UPLOAD_BYTES_PER_SECOND + workload.wait_count * GPU_WAIT_SECONDS;
}

double estimate_job_seconds(const device_descriptor *descriptor, const settings *settings,
                            device_readiness readiness, workload workload) {
  if (descriptor->is_cpu) return estimate_cpu_seconds(descriptor, settings, workload);
  return estimate_gpu_seconds(descriptor, settings, workload) +
         (readiness.is_open ? 0 : GPU_OPEN_SECONDS) +
         (readiness.is_verified ? 0 : GPU_VERIFY_SECONDS);
}
