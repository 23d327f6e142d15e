#include "device/program/program.h"

#include "base/clock.h"
#include "device/opencl.h"
#include "device/program/cache.h"
#include "device/program/sources.h"

#include <stdio.h>
#include <string.h>

#define MAX_UNOPTIMIZED_OPERATIONS 2e8

typedef struct build {
  device *device;
  const kernel_source *source;
  const char *preamble; /* source text that precedes the kernel's */
  const char *options;
  const char *cache_key;
  arena scratch;
  cl_kernel kernel;
} build;

static void release_program(void *program) {
  clReleaseProgram(program);
}

static void release_kernel(void *kernel) {
  clReleaseKernel(kernel);
}

static cl_int link_kernel(build *build, cl_program program) {
  cl_int code = clBuildProgram(program, 1, &build->device->handles->id, build->options, NULL, NULL);
  if (code == CL_SUCCESS) build->kernel = clCreateKernel(program, build->source->name, &code);
  return code;
}

/* Leaves build->kernel NULL on any failure. */
static void build_from_cache(build *build) {
  struct device_handles *handles = build->device->handles;
  size_t size = 0;
  const unsigned char *binary =
      cache_load(handles->cache_directory, build->cache_key, &build->scratch, &size);
  if (!binary) return;
  cl_program program =
      clCreateProgramWithBinary(handles->context, 1, &handles->id, &size, &binary, NULL, NULL);
  if (!program) return;
  (void)link_kernel(build, program);
  clReleaseProgram(program);
}

static void save_to_cache(build *build, cl_program program) {
  size_t size = 0;
  if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL)) return;
  unsigned char *binary = size ? arena_allocate(&build->scratch, size, 1) : NULL;
  if (!binary || clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
    return;
  cache_store(build->device->handles->cache_directory, build->cache_key, binary, size);
}

static const char *get_advice_for_log(const char *log) {
  if (strstr(log, "unknown target CPU"))
    return " This PoCL is older than the processor: install a newer one.";
  if (strstr(log, "error")) return "";
  return " Its own cache may be read-only or full; POCL_CACHE_DIR moves PoCL's.";
}

static centrik_status report_build_failure(build *build, cl_program program) {
  const device *device = build->device;
  size_t size = 0;
  clGetProgramBuildInfo(program, device->handles->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = NULL;
  ALLOCATE(&build->scratch, log, size + 1);
  clGetProgramBuildInfo(program, device->handles->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return FAIL(build->scratch.error_state, CENTRIK_ERROR_DEVICE,
              "%s could not compile the kernel '%s'.%s Build log:\n%s",
              device->descriptor->info.name, build->source->name, get_advice_for_log(log), log);
}

static centrik_status build_from_source(build *build) {
  struct device_handles *handles = build->device->handles;
  const char *texts[] = {build->preamble, build->source->text};
  cl_int code = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(handles->context, 2, texts, NULL, &code);
  TRY(opencl_check(build->device, code, "load a kernel's source"));
  TRY(arena_defer(&build->scratch, release_program, program));
  code = link_kernel(build, program);
  if (code == CL_BUILD_PROGRAM_FAILURE) return report_build_failure(build, program);
  TRY(opencl_check(build->device, code, "build a kernel"));
  if (handles->cache_directory) save_to_cache(build, program);
  return CENTRIK_OK;
}

static centrik_status load_from_cache(build *build, const kernel *kernel, bool is_optimized) {
  const centrik_device_info *info = &build->device->descriptor->info;
  const char *options = arena_format(&build->scratch, "%s -DIS_OPTIMIZED=%s", kernel->options,
                                     is_optimized ? "1" : "0 -cl-opt-disable");
  if (!options) return CENTRIK_ERROR_MEMORY;
  build->options = options;
  build->cache_key = arena_format(&build->scratch, "%s\n%s\n%s\n%s\n%s", build->source->digest,
                                  options, info->name, info->platform, info->driver);
  if (!build->cache_key) return CENTRIK_ERROR_MEMORY;
  if (build->device->handles->cache_directory) build_from_cache(build);
  return CENTRIK_OK;
}

/* Defines the macros that cl/common/builtins.cl and SPLIT_KERNEL of cl/common/work_group.cl need.
 */
static const char *format_preamble(build *build, const kernel_request *request) {
  if (!build->device->descriptor->is_pocl_cpu) return "\n";
  if (!request->parameter_names || request->variant.group_size > 1)
    return "#define IS_POCL_CPU 1\n";
  return arena_format(&build->scratch,
                      "#define IS_POCL_CPU 1\n"
                      "#define SPLITS_KERNEL 1\n"
                      "#define PARAMETER_NAMES %s\n"
                      "#define %s(...) SPLIT_KERNEL(%s, __VA_ARGS__)\n",
                      request->parameter_names, build->source->name, build->source->name);
}

/* An optimized binary in the cache is used even if skips_optimization is set. */
static centrik_status build_kernel(build *build, kernel *kernel, const kernel_request *request,
                                   bool skips_optimization) {
  build->preamble = format_preamble(build, request);
  if (!build->preamble) return CENTRIK_ERROR_MEMORY;
  TRY(load_from_cache(build, kernel, true));
  skips_optimization &= !build->kernel;
  if (skips_optimization) TRY(load_from_cache(build, kernel, false));
  if (!build->kernel && request->job) TRY(job_report_compiling(request->job));
  if (!build->kernel) TRY(build_from_source(build));
  TRY(arena_defer(build->device->arena, release_kernel, build->kernel));
  kernel->handle = build->kernel;
  kernel->is_unoptimized = skips_optimization;
  kernel->has_run = false;
  return CENTRIK_OK;
}

static centrik_status add_kernel(device *device, const kernel_source *source, const char *options,
                                 kernel **added) {
  arena *arena = device->arena;
  kernel *kernel = NULL;
  ALLOCATE(arena, kernel, 1);
  *kernel = (struct kernel){.next = device->handles->kernels,
                            .device = device,
                            .source = source,
                            .options = arena_format(arena, "%s", options)};
  if (!kernel->options) return CENTRIK_ERROR_MEMORY;
  *added = device->handles->kernels = kernel;
  return CENTRIK_OK;
}

/* Builds the kernel if it has no build, or only an unoptimized one that has become too slow. On a
 * CPU an unoptimized build takes a third of the time, and runs ten times as long. The GPU variant
 * runs on a CPU only in tests, and PoCL takes minutes to optimize it. */
static centrik_status build_if_needed(kernel *kernel, const kernel_request *request,
                                      bool is_emulated_gpu) {
  device *device = kernel->device;
  kernel->operation_count += request->operation_count;
  bool skips_optimization =
      is_emulated_gpu ||
      (is_vector_cpu(device->descriptor) && kernel->operation_count < MAX_UNOPTIMIZED_OPERATIONS);
  if (kernel->handle && (skips_optimization || !kernel->is_unoptimized)) return CENTRIK_OK;
  build build = {.device = device,
                 .source = kernel->source,
                 .scratch.error_state = device->arena->error_state};
  double start = get_monotonic_seconds();
  TRY_SCOPED(&build.scratch, build_kernel(&build, kernel, request, skips_optimization));
  device->compile_seconds += get_monotonic_seconds() - start;
  return CENTRIK_OK;
}

centrik_status kernel_get_or_build(device *device, const kernel_request *request, kernel **found) {
  const kernel_source *source = &kernel_sources[request->id];
  kernel_variant variant = request->variant;
  bool is_emulated_gpu = is_vector_cpu(device->descriptor) && variant.group_size > 1;
  /* The emulated GPU variant corrects its roots, as a GPU without correct rounding must. */
  bool rounds_correctly = device->descriptor->rounds_correctly && !is_emulated_gpu;
  char options[512];
  (void)snprintf(options, sizeof options,
                 "-cl-std=CL1.2 -cl-kernel-arg-info -w -DREAL_BITS=%d -DLANES=%d -DTILE_VECTORS=%d "
                 "-DTILE_POINTS=%d -DGROUP_SIZE=%d -DROUNDS_CORRECTLY=%s %s%s",
                 request->precision == CENTRIK_FLOAT64 ? 64 : 32, variant.lanes, variant.vectors,
                 variant.points, variant.group_size,
                 rounds_correctly ? "1 -cl-fp32-correctly-rounded-divide-sqrt" : "0",
                 device->descriptor->is_pocl_cpu ? "-D_OPENCL_H_ " : "", request->defines);
  kernel *cached = device->handles->kernels;
  while (cached && (cached->source != source || strcmp(cached->options, options) != 0)) {
    cached = cached->next;
  }
  if (!cached) TRY(add_kernel(device, source, options, &cached));
  *found = cached;
  return build_if_needed(cached, request, is_emulated_gpu);
}

centrik_status start_compiler(device *device) {
  kernel_request request = {.id = KERNEL_MEASURE_PEAK_RATE,
                            .precision = CENTRIK_FLOAT32,
                            .variant = device->variants[CENTRIK_FLOAT32],
                            .defines = "-DCHAINS=1"};
  return kernel_get_or_build(device, &request, &(kernel *){NULL});
}
