
#include "io/table/partition_join.h"

#include "io/table/reader/report.h"

#include <string.h>

/* Collective. Sets *first to the sum of *count over the lower ranks, and *count to the sum over
 * all ranks. */
static centrik_status compute_prefix_sum(arena *arena, communicator *communicator, int64_t *count,
                                         int64_t *first) {
  void *counts = NULL;
  TRY(comm_allgather(communicator, arena, count, sizeof *count, &counts));
  *count = 0;
  for (int rank = 0; rank < communicator->transport.size; rank++) {
    if (rank == communicator->transport.rank) *first = *count;
    *count += ((const int64_t *)counts)[rank];
  }
  return CENTRIK_OK;
}

/* Collective. Replaces `bytes` with the concatenation of all ranks' bytes, in rank order. */
static centrik_status allgather_bytes(arena *arena, communicator *communicator,
                                      byte_buffer *bytes) {
  int64_t total = (int64_t)bytes->size, first = 0;
  size_t local_size = bytes->size;
  TRY(compute_prefix_sum(arena, communicator, &total, &first));
  if (total == 0) return CENTRIK_OK;
  TRY(byte_buffer_reserve(bytes, (size_t)total - local_size));
  memmove(bytes->bytes + first, bytes->bytes, local_size);
  bytes->size = (size_t)total;
  return comm_allgather_in_place(communicator, bytes->bytes, bytes->size, (size_t)first,
                                 local_size);
}

static centrik_status join_text_statistics(arena *arena, communicator *communicator,
                                           source *source) {
  void *all = NULL;
  TRY(comm_allgather(communicator, arena, &source->statistics, sizeof source->statistics, &all));
  source->statistics = (text_statistics){0};
  for (int rank = 0; rank < communicator->transport.size; rank++)
    merge_text_statistics(&source->statistics, (const text_statistics *)all + rank);
  TRY(comm_allreduce_sum(communicator, source->numeric_excess, source->schema.column_count));
  return comm_allreduce_sum(communicator, &source->row_count, 1);
}

static centrik_status join_reports(arena *arena, reader *reader) {
  communicator *communicator = reader_get_communicator(reader);
  for (int i = 0; i < reader->options.path_count; i++) {
    if (reader->sources[i].schema.is_text)
      TRY_SCOPED(arena, join_text_statistics(arena, communicator, &reader->sources[i]));
  }
  TRY(comm_allreduce_sum(communicator, reader->missing_counts, reader->selection.value_count + 2));
  TRY(comm_allreduce_sum(communicator, &reader->report.skipped_row_count, 1));
  return finalize_report(reader);
}

centrik_status join_partitions(arena *arena, table *table, row_metadata *metadata) {
  reader *reader = table->reader;
  communicator *communicator = reader_get_communicator(reader);
  int64_t first_file_row = 0;
  table->local = table->matrix;
  table->matrix =
      (centrik_matrix){table->local.type, table->local.rows, .columns = table->local.columns};
  TRY(compute_prefix_sum(arena, communicator, &table->matrix.rows, &table->local_first_row));
  TRY(compute_prefix_sum(arena, communicator, &reader->report.file_row_count, &first_file_row));
  TRY(join_reports(arena, reader));
  for (int64_t i = 0; i < BUFFER_COUNT(metadata->skipped_rows, int64_t); i++)
    BUFFER_ITEMS(metadata->skipped_rows, int64_t)[i] += first_file_row;
  TRY(allgather_bytes(arena, communicator, metadata->skipped_rows));
  TRY(allgather_bytes(arena, communicator, metadata->weights));
  TRY(allgather_bytes(arena, communicator, metadata->ids));
  return CENTRIK_OK;
}

static int read_local_rows(void *user, int64_t first, int64_t count, void *values) {
  const table *table = user;
  return table->matrix.read(table->matrix.user, table->local_first_row + first, count, values);
}

static const void *map_local_rows(void *user, int64_t first, int64_t count) {
  const table *table = user;
  return table->matrix.lender->lend(table->matrix.user, table->local_first_row + first, count);
}

static void unmap_local_rows(void *user, const void *values, int64_t count) {
  const table *table = user;
  table->matrix.lender->take_back(table->matrix.user, values, count);
}

void attach_local_rows(table *table) {
  static const centrik_lender lender = {map_local_rows, unmap_local_rows};
  const table_partition *partition = &table->reader->options.partition;
  const centrik_matrix *all = &table->matrix;
  table->local_first_row = all->rows * partition->rank / partition->rank_count;
  table->local = (centrik_matrix){all->type,
                                  all->rows * (partition->rank + 1) / partition->rank_count -
                                      table->local_first_row,
                                  all->columns,
                                  .values = table->local_values,
                                  .read = read_local_rows,
                                  .user = table,
                                  .lender = all->lender ? &lender : NULL};
}
