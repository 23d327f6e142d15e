#include "device/discovery/device_list.h"

#include "base/hash.h"
#include "device/opencl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PLATFORMS = 32, TEXT_SIZE = 256, INTEL_VENDOR_ID = 0x8086, NVIDIA_VENDOR_ID = 0x10DE };

/* From CL/cl_ext.h, where older versions lack some of them. */
enum {
  DEVICE_UUID_KHR = 0x106A,
  DEVICE_PCI_BUS_INFO_KHR = 0x410F,
  DEVICE_PCI_BUS_ID_NV = 0x4008,
  DEVICE_PCI_SLOT_ID_NV = 0x4009,
  DEVICE_TOPOLOGY_AMD = 0x4037,
  DEVICE_BOARD_NAME_AMD = 0x4038
};

centrik_status check_not_forked(error_state *error_state) {
  /* Written once. It is global because the state of drivers is global to the process. */
  static _Atomic pid_t first_user_pid;
  pid_t no_pid = 0;
  atomic_compare_exchange_strong(&first_user_pid, &no_pid, getpid());
  if (first_user_pid == getpid()) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DEVICE,
              "OpenCL cannot be used in a process that was forked after its parent used it; start "
              "workers with the 'spawn' or 'forkserver' method, or fork before the first fit");
}

/* Returns a parameter that is 4 or 8 bytes wide, or 0 if the query fails. */
static int64_t query_number(cl_device_id id, cl_device_info parameter) {
  union {
    cl_uint narrow;
    cl_ulong wide;
  } value = {.wide = 0};
  size_t size = 0;
  if (clGetDeviceInfo(id, parameter, sizeof value, &value, &size) != CL_SUCCESS) return 0;
  return size == sizeof value.narrow ? value.narrow : (int64_t)value.wide;
}

/* Returns the trimmed text, which is empty if the query fails; or NULL if `arena` is out of memory.
 */
static const char *query_text(cl_device_id id, cl_device_info parameter, arena *arena) {
  char text[TEXT_SIZE] = "";
  clGetDeviceInfo(id, parameter, sizeof text - 1, text, NULL);
  for (size_t end = strlen(text); end > 0 && text[end - 1] == ' '; end--) text[end - 1] = '\0';
  return arena_format(arena, "%s", text + strspn(text, " "));
}

static bool has_extension(cl_device_id id, const char *name) {
  char extensions[1 << 14] = "";
  clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, sizeof extensions - 1, extensions, NULL);
  return strstr(extensions, name) != NULL;
}

/* ROCm's device name is that of the architecture, such as gfx1030; users know the board's name. */
static const char *query_name(cl_device_id id, arena *arena) {
  const char *name = query_text(id, CL_DEVICE_NAME, arena);
  if (!has_extension(id, "cl_amd_device_attribute_query")) return name;
  const char *board_name = query_text(id, DEVICE_BOARD_NAME_AMD, arena);
  if (!name || !board_name) return NULL;
  if (strstr(name, board_name)) return name;
  return arena_format(arena, "%s (%s)", board_name, name);
}

/* Returns a hash of the UUID and the PCI address, as far as the driver reports them, or 0. */
static uint64_t query_hardware_id(cl_device_id id) {
  static const struct {
    const char *extension;
    cl_device_info parameter;
  } queries[] = {{"cl_khr_device_uuid", DEVICE_UUID_KHR},
                 {"cl_khr_pci_bus_info", DEVICE_PCI_BUS_INFO_KHR},
                 {"cl_nv_device_attribute_query", DEVICE_PCI_BUS_ID_NV},
                 {"cl_nv_device_attribute_query", DEVICE_PCI_SLOT_ID_NV},
                 {"cl_amd_device_attribute_query", DEVICE_TOPOLOGY_AMD}};
  uint64_t hash = 0;
  for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
    unsigned char bytes[32] = {0};
    if (!has_extension(id, queries[i].extension) ||
        clGetDeviceInfo(id, queries[i].parameter, sizeof bytes, bytes, NULL) != CL_SUCCESS)
      continue;
    /* cl_device_topology_amd has 17 unspecified bytes between its type and its PCI address. */
    if (queries[i].parameter == DEVICE_TOPOLOGY_AMD) memset(bytes + sizeof(cl_uint), 0, 17);
    hash = hash_append(hash, bytes, sizeof bytes);
  }
  return hash;
}

/* Returns NULL for a usable device. */
static const char *find_unusable_reason(cl_device_id id) {
  char version[TEXT_SIZE] = "";
  clGetDeviceInfo(id, CL_DEVICE_OPENCL_C_VERSION, sizeof version - 1, version, NULL);
  if (!query_number(id, CL_DEVICE_AVAILABLE)) return "its driver reports it as unavailable";
  if (!query_number(id, CL_DEVICE_COMPILER_AVAILABLE)) return "its driver has no compiler";
  if (strcmp(version, "OpenCL C 1.2") < 0) return "it lacks OpenCL C 1.2";
  if (!query_number(id, CL_DEVICE_ENDIAN_LITTLE)) return "it is big-endian";
  if (!query_number(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG)) return "it lacks 64-bit integers";
  return NULL;
}

/* The instruction needs compute capability 8. Only NVIDIA's own driver answers this query. */
static bool has_tensor_cores(cl_device_id id) {
  const cl_device_info compute_capability_major = 0x4000;
  return query_number(id, CL_DEVICE_VENDOR_ID) == NVIDIA_VENDOR_ID &&
         query_number(id, compute_capability_major) >= 8;
}

static centrik_status read_descriptor(cl_device_id id, const char *platform, arena *arena,
                                      device_descriptor *descriptor) {
  cl_device_type type = (cl_device_type)query_number(id, CL_DEVICE_TYPE);
  bool is_gpu = type & CL_DEVICE_TYPE_GPU;
  bool is_cpu = !is_gpu && (type & CL_DEVICE_TYPE_CPU);
  const char *other_kind = is_cpu ? "cpu" : "other";
  *descriptor = (device_descriptor){
      .info = {.name = query_name(id, arena),
               .kind = is_gpu ? "gpu" : other_kind,
               .platform = arena_format(arena, "%s", platform),
               .driver = query_text(id, CL_DRIVER_VERSION, arena),
               .unusable = find_unusable_reason(id),
               .compute_units = (int)query_number(id, CL_DEVICE_MAX_COMPUTE_UNITS),
               .memory_bytes = query_number(id, CL_DEVICE_GLOBAL_MEM_SIZE),
               .has_double = query_number(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
               .hardware_id = is_gpu ? query_hardware_id(id) : 0},
      .id = id,
      .is_cpu = is_cpu,
      .is_gpu = is_gpu,
      .is_intel = query_number(id, CL_DEVICE_VENDOR_ID) == INTEL_VENDOR_ID,
      .is_pocl_cpu = is_cpu && strcmp(platform, "Portable Computing Language") == 0,
      .has_tensor_cores = has_tensor_cores(id),
      .rounds_correctly =
          query_number(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
      .has_dedicated_memory = !is_cpu && !query_number(id, CL_DEVICE_HOST_UNIFIED_MEMORY),
      .native_float_width = (int)query_number(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
      .max_buffer_bytes = query_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .local_memory_bytes = query_number(id, CL_DEVICE_LOCAL_MEM_SIZE),
      .max_group_size = query_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE)};
  bool is_complete = descriptor->info.name && descriptor->info.platform && descriptor->info.driver;
  if (descriptor->max_buffer_bytes <= 0 || descriptor->info.memory_bytes <= 0)
    descriptor->info.unusable = "its driver reports no memory size";
  return is_complete ? CENTRIK_OK : CENTRIK_ERROR_MEMORY;
}

/* Platforms with no device are common, and are skipped. */
static centrik_status read_platform(cl_platform_id platform, device_list *device_list,
                                    arena *arena) {
  char name[TEXT_SIZE] = "";
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
  cl_device_id ids[MAX_DEVICES];
  cl_uint count = 0;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count)) return CENTRIK_OK;
  for (cl_uint i = 0; i < count && device_list->count < MAX_DEVICES; i++) {
    TRY(read_descriptor(ids[i], name, arena, &device_list->entries[device_list->count]));
    device_list->count++;
  }
  return CENTRIK_OK;
}

/* Returns the platform of the runtime that CENTRIK_FALLBACK_RUNTIME names, or NULL. It is loaded as
 * an ICD loader would load it, so the drivers that are registered with the system stay visible. */
static cl_platform_id load_fallback_platform(void) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment
  const char *path = getenv("CENTRIK_FALLBACK_RUNTIME");
  void *runtime = path && *path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
  void *(*get_function)(const char *name) = NULL;
  cl_int (*get_platforms)(cl_uint capacity, cl_platform_id * platforms, cl_uint * count) = NULL;
  cl_platform_id platform = NULL;
  if (runtime) *(void **)&get_function = dlsym(runtime, "clGetExtensionFunctionAddress");
  if (get_function) *(void **)&get_platforms = get_function("clIcdGetPlatformIDsKHR");
  return get_platforms && get_platforms(1, &platform, NULL) == CL_SUCCESS ? platform : NULL;
}

static bool has_usable_cpu(const device_list *device_list) {
  for (int i = 0; i < device_list->count; i++) {
    if (device_list->entries[i].is_cpu && !device_list->entries[i].info.unusable) return true;
  }
  return false;
}

static centrik_status read_platforms(device_list *device_list, arena *arena) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS) count = 0;
  for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
    TRY(read_platform(platforms[i], device_list, arena));
  }
  cl_platform_id fallback = has_usable_cpu(device_list) ? NULL : load_fallback_platform();
  return fallback ? read_platform(fallback, device_list, arena) : CENTRIK_OK;
}

centrik_status device_list_read(device_list *device_list, arena *arena) {
  /* PoCL 3.1 shows no device to a thread that asks while another is still starting it. */
  static pthread_mutex_t initialization_lock = PTHREAD_MUTEX_INITIALIZER;
  TRY(check_not_forked(arena->error_state));
  device_list->count = 0;
  pthread_mutex_lock(&initialization_lock);
  centrik_status status = read_platforms(device_list, arena);
  pthread_mutex_unlock(&initialization_lock);
  return status;
}

centrik_status device_list_check(const device_list *device_list, error_state *error_state) {
  for (int i = 0; i < device_list->count; i++) {
    if (!device_list->entries[i].info.unusable) return CENTRIK_OK;
  }
  return FAIL(error_state, CENTRIK_ERROR_DEVICE,
              "no usable OpenCL device was found. Install a driver:\n"
              "  any CPU     apt install pocl-opencl-icd (dnf install pocl; conda install pocl)\n"
              "  AMD GPU     apt install mesa-opencl-icd, and set RUSTICL_ENABLE=radeonsi;\n"
              "              or install ROCm's OpenCL runtime\n"
              "  Intel GPU   apt install intel-opencl-icd\n"
              "  NVIDIA GPU  NVIDIA's driver. In a container that has it, also run\n"
              "              mkdir -p /etc/OpenCL/vendors && "
              "echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd\n"
              "PoCL shows no device if it cannot write its cache; then set POCL_CACHE_DIR.");
}
