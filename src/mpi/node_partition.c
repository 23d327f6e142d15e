#include "mpi/node_partition.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <unistd.h>

rank_resources get_local_resources(void) {
  rank_resources resources = {.selected_gpu = -1};
  (void)sched_getaffinity(0, sizeof resources.cores, &resources.cores);
  return resources;
}

static int count_gpu_users(const rank_resources *ranks, int rank_count, uint64_t gpu_id) {
  int count = 0;
  for (const rank_resources *rank = ranks; rank < ranks + rank_count; rank++)
    count += rank->selected_gpu >= 0 && rank->gpu_ids[rank->selected_gpu] == gpu_id;
  return count;
}

void assign_gpus(rank_resources *ranks, int rank_count) {
  for (int rank = 0; rank < rank_count; rank++) {
    int min_user_count = rank_count;
    ranks[rank].selected_gpu = -1;
    for (int gpu = 0; gpu < ranks[rank].gpu_count; gpu++) {
      int user_count = count_gpu_users(ranks, rank, ranks[rank].gpu_ids[gpu]);
      if (user_count >= min_user_count) continue;
      min_user_count = user_count;
      ranks[rank].selected_gpu = gpu;
    }
  }
}

int count_memory_sharers(const rank_resources *ranks, int rank_count, int rank) {
  int gpu = ranks[rank].selected_gpu;
  if (gpu >= 0) return count_gpu_users(ranks, rank_count, ranks[rank].gpu_ids[gpu]);
  int count = 0;
  for (int i = 0; i < rank_count; i++) count += ranks[i].selected_gpu < 0;
  return count;
}

static int count_core_users(const rank_resources *ranks, int rank_count, int core) {
  int count = 0;
  for (int i = 0; i < rank_count; i++) count += CPU_ISSET(core, &ranks[i].cores) != 0;
  return count;
}

int compute_thread_count(const rank_resources *ranks, int rank_count, int rank) {
  double core_fraction_sum = 1e-6; /* so that rounding errors cannot lose a whole core */
  for (int core = 0; core < CPU_SETSIZE; core++) {
    if (CPU_ISSET(core, &ranks[rank].cores))
      core_fraction_sum += 1.0 / count_core_users(ranks, rank_count, core);
  }
  return (int)max_int64((int64_t)core_fraction_sum, 1);
}

bool has_unused_cores(const rank_resources *ranks, int rank_count, const cpu_set_t *available) {
  for (int core = 0; core < CPU_SETSIZE; core++) {
    if (CPU_ISSET(core, available) && count_core_users(ranks, rank_count, core) == 0) return true;
  }
  return false;
}

bool is_bound_by_default(void) {
  /* mpirun exports these for --bind-to, --map-by, --cpu-set, --cpus-per-proc and --rankfile. */
  static const char *const request_variables[] = {"OMPI_MCA_hwloc_base_binding_policy",
                                                  "OMPI_MCA_hwloc_base_bind_to_core",
                                                  "OMPI_MCA_hwloc_base_bind_to_socket",
                                                  "OMPI_MCA_rmaps_base_mapping_policy",
                                                  "OMPI_MCA_hwloc_base_cpu_set",
                                                  "OMPI_MCA_hwloc_base_cpu_list",
                                                  "OMPI_MCA_rmaps_base_cpus_per_proc",
                                                  "OMPI_MCA_rmaps_base_cpus_per_rank",
                                                  "OMPI_MCA_orte_rankfile",
                                                  "OMPI_MCA_rmaps_rank_file_path"};
  // NOLINTBEGIN(concurrency-mt-unsafe): nothing here changes the environment
  for (int i = 0; i < COUNT_OF(request_variables); i++) {
    if (getenv(request_variables[i])) return false;
  }
  return getenv("OMPI_MCA_orte_bound_at_launch") != NULL;
  // NOLINTEND(concurrency-mt-unsafe)
}

void widen_default_binding(rank_resources *ranks, int rank_count, int rank) {
  cpu_set_t launcher_cores;
  if (is_bound_by_default() &&
      sched_getaffinity(getppid(), sizeof launcher_cores, &launcher_cores) == 0 &&
      has_unused_cores(ranks, rank_count, &launcher_cores) &&
      sched_setaffinity(0, sizeof launcher_cores, &launcher_cores) == 0)
    ranks[rank].cores = launcher_cores;
}
