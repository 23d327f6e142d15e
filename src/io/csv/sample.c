#include "io/csv/sample.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

#define SAMPLE_BYTES ((size_t)128 << 10)
#define MIN_SAMPLE_RECORDS 64 /* the sample grows until it has this many */
#define MAX_SAMPLE_BYTES ((size_t)16 << 20)

static bool is_rule(const cursor *line) {
  bool has_run = false;
  for (const char *position = line->position; *position != line->dialect.newline; position++) {
    if (*position != line->dialect.delimiter && !strchr("-=+|: \t\r", *position)) return false;
    has_run |= (*position == '-' || *position == '=') && position[1] == *position;
  }
  return has_run;
}

static record measure_record(cursor *records) {
  record record = {.begin = records->position,
                   .is_comment = strncmp(records->position, "# ", 2) == 0};
  if (record.is_comment && records->position[2] != '"') records->position += 2;
  record.is_rule = !record.is_comment && is_rule(records);
  record.is_comment |= record.is_rule;
  record.fields = *records;
  while (!records->record_ended) {
    field field = cursor_read_field(records);
    record.field_count++;
    if (field_get_length(&field) == 0) continue;
    record.trimmed_count = record.field_count;
    record.nonempty_count++;
    record.number_count += field_classify(&field) == FIELD_NUMBER;
  }
  return record;
}

static centrik_status measure_records(arena *arena, window *window, dialect dialect,
                                      csv_sample *sample) {
  byte_buffer *measured = NULL;
  TRY(byte_buffer_create(arena, &measured));
  for (size_t bytes = SAMPLE_BYTES;; bytes *= 4) {
    cursor records;
    int64_t empty_row_count = 0;
    TRY(window_peek_records(window, dialect, bytes, &records));
    for (measured->size = 0; cursor_find_record(&records, &empty_row_count);) {
      record record = measure_record(&records);
      TRY(byte_buffer_append(measured, &record, sizeof record));
    }
    sample->records = BUFFER_ITEMS(measured, record);
    sample->record_count = BUFFER_COUNT(measured, record);
    sample->end = records.end;
    bool has_enough = sample->record_count >= (bytes < MAX_SAMPLE_BYTES ? MIN_SAMPLE_RECORDS : 3);
    if (has_enough || bytes > MAX_RECORD_BYTES || window_ends_at(window, records.end))
      return CENTRIK_OK;
  }
}

/* Sets field_count to the most frequent field count, and derives column_count. One record with a
 * number outweighs all records without, such as titles. */
static centrik_status infer_row_shape(arena *arena, csv_sample *sample) {
  int64_t max_field_count = 0;
  for (int64_t i = 0; i < sample->record_count; i++) {
    max_field_count = max_int64(max_field_count, sample->records[i].field_count);
  }
  int64_t *votes = NULL;
  ALLOCATE(arena, votes, max_field_count + 1);
  for (int64_t i = 0; i < sample->record_count; i++) {
    const record *record = &sample->records[i];
    if (!record->is_comment)
      votes[record->field_count] += record->number_count ? sample->record_count : 1;
  }
  for (int64_t fields = 1; fields <= max_field_count; fields++) {
    if (votes[fields] >= votes[sample->field_count]) sample->field_count = fields;
  }
  sample->column_count = 1;
  for (int64_t i = 0; i < sample->record_count; i++) {
    const record *record = &sample->records[i];
    if (record->field_count == sample->field_count)
      sample->column_count = max_int64(sample->column_count, record->trimmed_count);
  }
  return CENTRIK_OK;
}

static void count_field(column_counts *counts, const field *field, char decimal_separator) {
  double value = 0;
  field_kind kind = field_parse(field, decimal_separator, &value);
  if (kind == FIELD_TEXT && (memchr(field->begin, '.', field_get_length(field)) ||
                             memchr(field->begin, ',', field_get_length(field))))
    kind = field_parse(field, decimal_separator == '.' ? ',' : '.', &value);
  counts->text_count += kind == FIELD_TEXT;
  counts->boolean_count += kind == FIELD_TEXT && field_parse_boolean(field, &(double){0});
  counts->placeholder_count += kind == FIELD_PLACEHOLDER;
  if (isnan(value)) return;
  if (counts->number_count++ == 0) counts->min = counts->max = counts->last = value;
  counts->fraction_count +=
      memchr(field->begin, decimal_separator, field_get_length(field)) != NULL;
  counts->natural_count += value >= 0 && value < 1e18 && value == (double)(int64_t)value;
  counts->increase_count += value > counts->last;
  counts->successor_count += value - counts->last == 1;
  if (value < counts->min) counts->min = value;
  if (value > counts->max) counts->max = value;
  counts->last = value;
}

void csv_sample_count_columns(csv_sample *sample, int64_t first, int64_t min_number_count) {
  memset(sample->columns, 0, (size_t)sample->field_count * sizeof(column_counts));
  for (int64_t i = first; i < sample->record_count; i++) {
    const record *record = &sample->records[i];
    if (record->is_comment || record->number_count < min_number_count ||
        !has_row_shape(sample, record)) {
      continue;
    }
    cursor fields = record->fields;
    for (int64_t column = 0; column < record->trimmed_count; column++) {
      field field = cursor_read_field(&fields);
      count_field(&sample->columns[column], &field, fields.dialect.decimal_separator);
    }
  }
}

centrik_status csv_sample_read(arena *arena, window *window, dialect dialect, csv_sample *sample) {
  *sample = (struct csv_sample){0};
  TRY(measure_records(arena, window, dialect, sample));
  TRY(infer_row_shape(arena, sample));
  if (sample->field_count > CENTRIK_MAX_COLUMNS) {
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA, "%s has %lld columns; the limit is %d",
                window->name, (long long)sample->field_count, CENTRIK_MAX_COLUMNS);
  }
  ALLOCATE(arena, sample->columns, sample->field_count);
  csv_sample_count_columns(sample, 0, 1);
  return CENTRIK_OK;
}

centrik_status count_records(window *window, dialect dialect, int64_t max_count, int64_t *count) {
  for (size_t bytes = SAMPLE_BYTES / 2; bytes <= MAX_RECORD_BYTES; bytes *= 4) {
    cursor records;
    int64_t empty_row_count = 0;
    TRY(window_peek_records(window, dialect, bytes, &records));
    for (*count = 0; *count <= max_count && cursor_find_record(&records, &empty_row_count);
         ++*count) {
      cursor_finish_record(&records);
    }
    if (*count > max_count || window_ends_at(window, records.end)) return CENTRIK_OK;
  }
  *count = -1;
  return CENTRIK_OK;
}
