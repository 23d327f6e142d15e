/* centrik_mpi_join: connects a context to a communicator, and divides each node among its ranks. */
#include "centrik_mpi.h"

#include "base/cgroup.h"
#include "base/error.h"
#include "base/numbers.h"
#include "mpi/node_partition.h"
#include "mpi/transport.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The ranks on this machine. */
typedef struct node {
  MPI_Comm communicator;
  int rank;
  int rank_count;
  rank_resources *resources; /* one for each rank */
} node;

static centrik_status set_default(centrik_context *context, const char *name, const char *prefix,
                                  int64_t number) {
  char text[32];
  (void)snprintf(text, sizeof text, "%s%" PRId64, prefix, number);
  return centrik_context_set_default(context, name, text);
}

static void exchange_resources(node *node) {
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, node->resources, sizeof *node->resources,
                MPI_BYTE, node->communicator);
}

/* Lists the usable GPUs in `resources`, and their indices in device_indices. If there is no device
 * at all, the first call on the context reports that on every rank. */
static void list_gpus(centrik_context *context, rank_resources *resources, int *device_indices) {
  int device_count = 0;
  (void)centrik_device_count(context, &device_count);
  for (int i = 0; i < device_count && resources->gpu_count < MAX_RANK_GPUS; i++) {
    const centrik_device_info *info = NULL;
    if (centrik_device_describe(context, i, &info) || info->unusable) continue;
    if (strcmp(info->kind, "gpu") != 0) continue;
    /* Without a hardware id, the same index is taken to be the same GPU in every rank. */
    resources->gpu_ids[resources->gpu_count] = info->hardware_id ? info->hardware_id : (uint64_t)i;
    device_indices[resources->gpu_count++] = i;
  }
}

static centrik_status partition_node(centrik_context *context, node *node) {
  rank_resources *local = &node->resources[node->rank];
  *local = get_local_resources();
  exchange_resources(node);
  widen_default_binding(node->resources, node->rank_count, node->rank);
  if (node->rank_count == 1) return CENTRIK_OK;
  int device_indices[MAX_RANK_GPUS] = {0};
  list_gpus(context, local, device_indices);
  exchange_resources(node);
  assign_gpus(node->resources, node->rank_count);
  int64_t memory_bytes = get_host_memory_bytes();
  if (local->selected_gpu >= 0) {
    const centrik_device_info *gpu = NULL;
    TRY(centrik_device_describe(context, device_indices[local->selected_gpu], &gpu));
    TRY(set_default(context, "device", "auto:", device_indices[local->selected_gpu]));
    memory_bytes = gpu->memory_bytes;
  }
  int sharer_count = count_memory_sharers(node->resources, node->rank_count, node->rank);
  if (sharer_count > 1)
    TRY(set_default(context, "memory_limit", "", memory_bytes / 4 * 3 / sharer_count));
  return set_default(context, "threads", "",
                     compute_thread_count(node->resources, node->rank_count, node->rank));
}

centrik_status centrik_mpi_join(centrik_context *context, MPI_Comm ranks) {
  centrik_team transport = make_mpi_transport(ranks);
  node node = {.communicator = MPI_COMM_NULL};
  if (transport.size == 0 || MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, transport.rank,
                                                 MPI_INFO_NULL, &node.communicator)) {
    transport.size = 0; /* which centrik_context_join rejects, with a message */
    return centrik_context_join(context, &transport);
  }
  MPI_Comm_rank(node.communicator, &node.rank);
  MPI_Comm_size(node.communicator, &node.rank_count);
  node.resources = calloc((size_t)node.rank_count, sizeof *node.resources);
  centrik_status status =
      node.resources ? centrik_context_join(context, &transport) : CENTRIK_ERROR_MEMORY;
  /* If one rank skipped the exchanges that follow, the others would block in them. */
  int max_status = (int)status;
  MPI_Allreduce(MPI_IN_PLACE, &max_status, 1, MPI_INT, MPI_MAX, node.communicator);
  if (status == CENTRIK_OK)
    status = max_status ? (centrik_status)max_status : partition_node(context, &node);
  free(node.resources);
  MPI_Comm_free(&node.communicator);
  return status;
}
