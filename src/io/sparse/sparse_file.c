#include "io/sparse/sparse_file.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

/* An empty row takes memory but no bytes of the file. Above MAX_UNCHECKED_ROWS, a row count that
 * the entries do not support is taken as false. */
enum { MAX_UNCHECKED_ROWS = 1 << 20, MAX_ROWS_PER_ENTRY = 100 };

centrik_status sparse_file_create(const open_request *request, source *source, sparse_file **file) {
  ALLOCATE(request->stream_arena, *file, 1);
  (*file)->name = source->file.name;
  source->state = *file;
  return byte_buffer_create(request->stream_arena, &(*file)->entries);
}

centrik_status sparse_file_set_shape(sparse_file *file, int64_t row_count, int64_t column_count) {
  if (row_count > INT32_MAX || column_count < 1 || column_count > CENTRIK_MAX_COLUMNS) {
    return FAIL(file->entries->error_state, CENTRIK_ERROR_DATA,
                "%s has a size of %lld x %lld, but the limits are %d rows and 1 to %d columns",
                file->name, (long long)row_count, (long long)column_count, INT32_MAX,
                CENTRIK_MAX_COLUMNS);
  }
  file->row_count = row_count;
  file->column_count = column_count;
  return CENTRIK_OK;
}

/* A stable counting sort. */
static centrik_status sort_by_row(arena *arena, sparse_file *file) {
  sparse_entry *entries = BUFFER_ITEMS(file->entries, sparse_entry), *sorted = NULL;
  int64_t count = BUFFER_COUNT(file->entries, sparse_entry), *offsets = NULL, ordered_count = 1;
  while (ordered_count < count && entries[ordered_count - 1].row <= entries[ordered_count].row)
    ordered_count++;
  if (ordered_count >= count) return CENTRIK_OK;
  ALLOCATE(arena, offsets, file->row_count + 1);
  ALLOCATE(arena, sorted, count);
  for (int64_t i = 0; i < count; i++) offsets[entries[i].row + 1]++;
  for (int64_t row = 0; row < file->row_count; row++) offsets[row + 1] += offsets[row];
  for (int64_t i = 0; i < count; i++) sorted[offsets[entries[i].row]++] = entries[i];
  memcpy(entries, sorted, file->entries->size);
  return CENTRIK_OK;
}

static int compare_entry_columns(const void *left, const void *right) {
  return ((const sparse_entry *)left)->column - ((const sparse_entry *)right)->column;
}

void sort_entries_by_column(sparse_entry *entries, int64_t count) {
  qsort(entries, (size_t)count, sizeof *entries, compare_entry_columns);
}

static void sort_and_merge_columns(sparse_file *file) {
  sparse_entry *entries = BUFFER_ITEMS(file->entries, sparse_entry);
  int64_t count = BUFFER_COUNT(file->entries, sparse_entry), merged_count = 0;
  for (int64_t first = 0, end = 0; first < count; first = end) {
    bool is_sorted = true;
    for (end = first + 1; end < count && entries[end].row == entries[first].row; end++)
      is_sorted &= entries[end - 1].column <= entries[end].column;
    if (!is_sorted) sort_entries_by_column(entries + first, end - first);
    for (int64_t i = first; i < end; i++) {
      if (i > first && entries[i].column == entries[merged_count - 1].column) {
        entries[merged_count - 1].value += entries[i].value;
      } else {
        entries[merged_count++] = entries[i];
      }
    }
  }
  file->entries->size = (size_t)merged_count * sizeof *entries;
}

centrik_status sparse_file_finish(const open_request *request, const char **names, source *source) {
  sparse_file *file = source->state;
  int64_t entry_count = BUFFER_COUNT(file->entries, sparse_entry);
  if (file->row_count > max_int64(MAX_UNCHECKED_ROWS, MAX_ROWS_PER_ENTRY * entry_count)) {
    return FAIL_DATA(request->context,
                     "%s gives a size of %lld rows, but has only %lld non-zero values; correct "
                     "the size, or remove the empty rows",
                     file->name, (long long)file->row_count, (long long)entry_count);
  }
  TRY_SCOPED(request->stream_arena, sort_by_row(request->stream_arena, file));
  sort_and_merge_columns(file);
  source->sparse = file;
  return schema_init_columns(request->context->arena, file->column_count, names, &source->schema);
}

centrik_status check_last_line_complete(const line_reader *reader) {
  if (!reader->window.lacks_final_newline) return CENTRIK_OK;
  return reject_line(reader, "the file is truncated, or lacks its final line break");
}

centrik_status sparse_file_read_batch(arena *arena, source *source, column_batch *batch) {
  sparse_file *file = source->state;
  column_buffer *rows = &file->dense_rows;
  if (!rows->cells) TRY(column_buffer_init(arena, &source->schema, rows));
  int64_t row_count = min_int64(rows->capacity, file->row_count - file->next_row);
  memset(rows->cells, 0, (size_t)(row_count * file->column_count) * sizeof *rows->cells);
  for (; file->next_entry < BUFFER_COUNT(file->entries, sparse_entry); file->next_entry++) {
    sparse_entry entry = BUFFER_ITEMS(file->entries, sparse_entry)[file->next_entry];
    if (entry.row >= file->next_row + row_count) break;
    column_buffer_get_row(rows, entry.row - file->next_row)[entry.column] = entry.value;
  }
  file->next_row += row_count;
  return column_buffer_get_batch(rows, row_count, batch);
}
