#include "io/table/lists/labels.h"

#include "io/file/number.h"
#include "io/format/column_names.h"
#include "io/table/keys/key_columns.h"
#include "io/table/lists/list_file.h"
#include "io/table/reader/reader_state.h"
#include "io/table/table_join.h"

#include <string.h>

typedef struct label_file {
  list labels;          /* first, so that a text_reader can convert its pointer */
  const char *key_name; /* of the table's ids, or NULL */
  bool has_table_ids;
  dialect dialect;
  byte_buffer *first_record; /* column_count strings; empty for a list */
  int64_t column_count;
  int64_t label_column, named_key_column; /* -1 unless first_record has such a name */
  byte_buffer *ids;
} label_file;

static centrik_status label_file_init(arena *arena, const char *path, label_file *file) {
  *file = (label_file){.labels.path = path, .label_column = -1, .named_key_column = -1};
  TRY(byte_buffer_create(arena, &file->labels.text));
  TRY(byte_buffer_create(arena, &file->first_record));
  return byte_buffer_create(arena, &file->ids);
}

/* Counts the next column of the first record, and notes whether `name` is that of the ids or of the
 * labels. */
static void add_column(label_file *file, const char *name) {
  if (file->key_name && strcmp(name, file->key_name) == 0) {
    file->named_key_column = file->column_count;
  } else if (is_label_name(name)) {
    file->label_column = file->column_count;
  }
  file->column_count++;
}

static centrik_status split_first_record(cursor fields, label_file *file) {
  file->dialect = fields.dialect;
  file->first_record->size = 0;
  file->label_column = file->named_key_column = -1;
  for (file->column_count = 0; !fields.record_ended;) {
    field field = cursor_read_field(&fields);
    size_t offset = file->first_record->size;
    TRY(field_append_text(file->first_record, &field));
    add_column(file, file->first_record->bytes + offset);
  }
  return CENTRIK_OK;
}

/* A text_reader that takes the delimiter under which the first record has a label name, else the
 * first one that splits it. A label may contain spaces, as in "first class". */
static centrik_status read_layout(arena *arena, window *window, list *labels) {
  (void)arena;
  label_file *file = (label_file *)labels;
  cursor lines;
  int64_t empty_row_count = 0;
  TRY(window_peek_lines(window, CHUNK_BYTES, &lines));
  file->dialect = lines.dialect;
  if (!cursor_find_record(&lines, &empty_row_count)) return CENTRIK_OK;
  cursor fallback = lines;
  bool is_table = false;
  for (const char *delimiter = ",;\t "; *delimiter; delimiter++) {
    cursor fields = lines;
    fields.dialect.delimiter = *delimiter;
    TRY(split_first_record(fields, file));
    if (file->column_count > 1 && file->label_column >= (*delimiter == ' ' ? 2 : 0))
      return CENTRIK_OK;
    if (is_table || file->column_count == 1 || *delimiter == ' ') continue;
    is_table = true;
    fallback = fields;
  }
  return split_first_record(fallback, file);
}

static centrik_status read_source_layout(arena *arena, source *source, list *labels) {
  (void)arena;
  label_file *file = (label_file *)labels;
  for (int64_t column = 0; column < source->schema.column_count; column++) {
    const char *name = source->schema.names[column];
    TRY(byte_buffer_append_string(file->first_record, name, strlen(name)));
    add_column(file, name);
  }
  return CENTRIK_OK;
}

centrik_status read_label_columns(arena *arena, const char *path, column_set *columns) {
  label_file file;
  const char **names = NULL;
  TRY(label_file_init(arena, path, &file));
  file.labels.read_source = read_source_layout;
  if (is_regular_file(path)) TRY_SCOPED(arena, read_list_file(arena, read_layout, &file.labels));
  TRY(byte_buffer_list_strings(arena, file.first_record, file.column_count, &names));
  *columns = (column_set){names, file.column_count, true, file.column_count};
  return CENTRIK_OK;
}

/* Returns the column with the name of the table's ids, else the other one of two, else -1. */
static int64_t get_key_column(const label_file *file) {
  if (file->column_count < 2 || !file->has_table_ids) return -1;
  if (file->named_key_column >= 0 || file->column_count > 2) return file->named_key_column;
  return file->label_column == 0;
}

static centrik_status reject_unnamed_labels(arena *arena, const label_file *file) {
  return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
              "%s has several columns, and none is named cluster, label or class",
              file->labels.path);
}

static centrik_status read_labels(arena *arena, window *window, list *labels) {
  label_file *file = (label_file *)labels;
  TRY(read_layout(arena, window, labels));
  int64_t key_column = get_key_column(file), label_column = file->label_column, empty_row_count = 0;
  if (label_column < 0 && file->column_count > 1 && (file->column_count > 2 || key_column < 0))
    return reject_unnamed_labels(arena, file);
  if (label_column < 0) label_column = key_column == 0;
  for (cursor fields;; window_consume(window, fields.end)) {
    TRY(window_peek_records(window, file->dialect, CHUNK_BYTES, &fields));
    if (fields.position == fields.end) return CENTRIK_OK;
    for (; cursor_find_record(&fields, &empty_row_count); labels->count++) {
      const char *begin = fields.position;
      for (int64_t column = 0; column <= label_column || column <= key_column; column++) {
        if (fields.record_ended) {
          return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
                      "%s, line %lld: the row ends before column %lld", window->name,
                      (long long)window_get_line_number(window, begin), (long long)column);
        }
        field field = cursor_read_field(&fields);
        if (column == label_column) TRY(field_append_name(labels->text, &field, '.'));
        if (column == key_column) TRY(field_append_text(file->ids, &field));
      }
      cursor_finish_record(&fields);
    }
  }
}

static centrik_status append_cell(byte_buffer *text, const column_values *values, int64_t row) {
  if (values->strings)
    return byte_buffer_append_string(text, values->strings[row], strlen(values->strings[row]));
  return append_number_name(text, values->numbers[row * values->stride], CENTRIK_FLOAT64);
}

/* As read_labels, for typed columns. Of several columns, the names are the first entry. */
static centrik_status read_source_labels(arena *arena, source *source, list *labels) {
  label_file *file = (label_file *)labels;
  column_batch batch = {0};
  TRY(read_source_layout(arena, source, labels));
  labels->is_binary = true;
  if (file->label_column < 0 && file->column_count > 1) return reject_unnamed_labels(arena, file);
  int64_t key_column = get_key_column(file),
          label_column = file->column_count > 1 ? file->label_column : 0;
  ALLOCATE(arena, batch.columns, file->column_count);
  ALLOCATE(arena, source->roles, file->column_count);
  for (int64_t column = 0; column < file->column_count; column++) {
    source->roles[column] = column == label_column || column == key_column ? ROLE_ID : ROLE_IGNORED;
    batch.columns[column].strings = &source->schema.names[column];
  }
  batch.row_count = file->column_count > 1;
  do {
    for (int64_t row = 0; row < batch.row_count; row++, labels->count++) {
      TRY(append_cell(labels->text, &batch.columns[label_column], row));
      if (key_column >= 0) TRY(append_cell(file->ids, &batch.columns[key_column], row));
    }
    TRY(source->format->read_batch(arena, source, &batch));
  } while (batch.row_count > 0);
  return CENTRIK_OK;
}

static field_kind classify_name(const char *name) {
  return field_classify(&(field){.begin = name, .end = name + strlen(name)});
}

/* A first label that is text and does not occur again is a header if it has a label name, if no
 * other label is text, or if it is one too many. */
static bool starts_with_header(const label_file *file, int64_t file_rows) {
  const list *labels = &file->labels;
  if (file->column_count > 1 && (file->label_column >= 0 || file->named_key_column >= 0))
    return true;
  const char *first = labels->text->bytes, *name = first;
  if (labels->is_binary || labels->count == 0 || classify_name(first) != FIELD_TEXT) return false;
  bool has_other_text = false;
  for (int64_t i = 1; i < labels->count; i++) {
    name += strlen(name) + 1;
    if (strcmp(name, first) == 0) return false;
    has_other_text |= classify_name(name) == FIELD_TEXT;
  }
  return is_label_name(first) || (!has_other_text && labels->count > 1) ||
         labels->count == file_rows + 1;
}

/* Sets row_labels[row] to the text of the label of each kept row. */
static centrik_status join_labels(arena *arena, const table *table, const label_file *file,
                                  const char **row_labels) {
  bool has_header = starts_with_header(file, table->row_count + table->skipped_rows.count);
  side_file side = {file->labels.path, "label", .entry_count = file->labels.count - has_header};
  if (get_key_column(file) >= 0) {
    side.key_name = has_header ? file->ids->bytes : NULL;
    side.ids = file->ids->bytes + (has_header ? strlen(side.key_name) + 1 : 0);
    side.is_key_uncertain = file->key_name && file->named_key_column < 0;
  }
  key_join join;
  int64_t *entries = NULL;
  const char **labels = NULL;
  TRY(key_join_init(arena, side, &join));
  TRY(join_table_rows(arena, table, &join, &entries));
  if (file->label_column < 0 && file->column_count > 1 && !join.uses_ids)
    return reject_unnamed_labels(arena, file);
  TRY(byte_buffer_list_strings(arena, file->labels.text, file->labels.count, &labels));
  for (int64_t row = 0; row < table->row_count; row++)
    row_labels[row] = labels[has_header + entries[row]];
  return CENTRIK_OK;
}

centrik_status table_load_labels(arena *arena, const table *table, const char *path,
                                 labelling *labelling) {
  label_file file;
  const char **row_labels = NULL;
  TRY(label_file_init(arena, path, &file));
  file.key_name = get_table_key(table->reader->sources, &table->reader->selection).name;
  file.labels.read_source = read_source_labels;
  file.has_table_ids = table->ids || table->implicit_ids || table->site_ids;
  ALLOCATE(arena, row_labels, table->row_count);
  TRY_SCOPED(arena, read_list_file(arena, read_labels, &file.labels));
  TRY_SCOPED(arena, join_labels(arena, table, &file, row_labels));
  name_set set;
  int32_t *labels = NULL;
  TRY(name_set_init(arena, &set));
  ALLOCATE(arena, labels, table->row_count);
  for (int64_t row = 0; row < table->row_count; row++) {
    int64_t number = -1;
    if (strcmp(row_labels[row], "-1") != 0 && classify_name(row_labels[row]) != FIELD_MISSING)
      TRY(name_set_add(&set, row_labels[row], &number));
    labels[row] = (int32_t)number;
  }
  const char **names = NULL;
  int64_t *indices = NULL;
  TRY(name_set_sort(arena, &set, &names, &indices));
  for (int64_t row = 0; row < table->row_count; row++) {
    if (labels[row] >= 0) labels[row] = (int32_t)indices[labels[row]];
  }
  *labelling = (struct labelling){labels, names, set.count};
  return CENTRIK_OK;
}
