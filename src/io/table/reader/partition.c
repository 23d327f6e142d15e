
#include "io/table/reader/partition.h"

#include <string.h>
#include <unistd.h>

centrik_status allreduce_and(communicator *communicator, bool *value) {
  int64_t false_count = !*value;
  TRY(comm_allreduce_sum(communicator, &false_count, 1));
  *value = false_count == 0;
  return CENTRIK_OK;
}

static centrik_status get_file_size(arena *arena, const char *path, int64_t *size) {
  bool is_stdin = strcmp(path, "-") == 0;
  if (is_stdin || (access(path, F_OK) == 0 && !is_regular_file(path))) {
    return FAIL(arena->error_state, CENTRIK_ERROR_ARGUMENT,
                "%s cannot be shared among ranks, as it is not a regular file",
                is_stdin ? "standard input" : path);
  }
  input_file file;
  TRY_SCOPED(arena, input_file_open(arena, path, &file));
  *size = file.size;
  return CENTRIK_OK;
}

centrik_status plan_partition(arena *arena, communicator *communicator, table_options *options) {
  int64_t *offsets = NULL;
  ALLOCATE(arena, offsets, options->path_count + 1);
  for (int i = 0; i < options->path_count; i++) {
    TRY(get_file_size(arena, options->paths[i], &offsets[i + 1]));
    offsets[i + 1] += offsets[i];
  }
  options->partition = (table_partition){communicator->transport.rank, communicator->transport.size,
                                         communicator, offsets};
  void *totals = NULL;
  TRY(comm_allgather(communicator, arena, &offsets[options->path_count], sizeof *offsets, &totals));
  if (offsets[options->path_count] == *(const int64_t *)totals) return CENTRIK_OK;
  return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
              "its input differs in size from that of rank 0");
}

/* Returns the fraction of file `file_index` that precedes the byte range of `rank`. */
static double get_preceding_fraction(const table_options *options, int file_index, int rank) {
  const table_partition *partition = &options->partition;
  const int64_t *file = &partition->file_offsets[file_index];
  int64_t boundary = partition->file_offsets[options->path_count] * rank / partition->rank_count;
  if (boundary >= file[1]) return 1;
  return boundary <= file[0] ? 0 : (double)(boundary - file[0]) / (double)(file[1] - file[0]);
}

file_range get_partition_range(const table_options *options, int file_index) {
  int rank = options->partition.rank;
  return (file_range){.path = options->paths[file_index],
                      .begin = get_preceding_fraction(options, file_index, rank),
                      .end = get_preceding_fraction(options, file_index, rank + 1)};
}
