/* LIBSVM and SVMlight: a line `label index:value ...` for each row. A column is named by its index,
 * so that a model matches a file whether or not that has its first and last indices. */
#include "base/numbers.h"
#include "io/file/file_name.h"
#include "io/file/number.h"
#include "io/sparse/sparse_file.h"

#include <string.h>

/* The indices [first, end) of the file's columns. */
typedef struct index_range {
  int64_t first, end;
} index_range;

static bool is_query_id(field word) {
  return field_get_length(&word) >= 4 && memcmp(word.begin, "qid:", 4) == 0;
}

/* Removes a comment, and the label unless the line starts with a feature. */
static void trim_to_features(field *line) {
  const char *comment = memchr(line->begin, '#', field_get_length(line));
  if (comment) line->end = comment;
  field rest = *line, label = take_word(&rest, BLANK_BYTES);
  if (!memchr(label.begin, ':', field_get_length(&label))) *line = rest;
}

/* Sets *could_be_time for a pair such as 12:30. */
static bool is_feature_pair(field word, bool *could_be_time) {
  field digits = take_word(&word, ":");
  int64_t index = 0;
  double value = 0;
  if (!parse_count_word(digits, &index) || field_get_length(&word) < 2) return false;
  *could_be_time = field_get_length(&digits) <= 2 && strspn(word.begin + 1, "0123456789") == 2 &&
                   word.begin[3] != '.';
  return scan_number(word.begin + 1, word.end, '.', &value) == word.end;
}

/* Matches if the first line with more than a label has pairs, unless each could be a time. */
static bool probe_libsvm(const input_file *file, const stream *stream) {
  enum { MAX_PROBED_PAIRS = 16 };
  if (has_extension(file->name, ".svm") || has_extension(file->name, ".libsvm")) return true;
  field line = {0};
  for (const char *start = peek_first_line(stream); *start && line.begin == line.end;
       start = peek_next_line(start)) {
    if (*start != '#' && !strchr(BLANK_BYTES "\r\n", start[strspn(start, "0123456789+-.,eE")]))
      return false;
    line = (field){.begin = start, .end = start + strcspn(start, "\r\n")};
    trim_to_features(&line);
  }
  if (is_query_id(line)) return true;
  bool are_all_times = true;
  for (int i = 0; line.begin < line.end && i < MAX_PROBED_PAIRS; i++) {
    bool could_be_time = false;
    if (!is_feature_pair(take_word(&line, BLANK_BYTES), &could_be_time)) return false;
    are_all_times &= could_be_time;
  }
  return !are_all_times;
}

static centrik_status read_row(line_reader *reader, sparse_file *file, index_range *range) {
  field *line = &reader->line;
  trim_to_features(line);
  if (is_query_id(*line)) take_word(line, BLANK_BYTES);
  while (line->begin < line->end) {
    field pair = take_word(line, BLANK_BYTES), rest = pair;
    int64_t index = 0;
    double value = 0;
    bool has_index = parse_count_word(take_word(&rest, ":"), &index);
    if (has_index && rest.begin < rest.end) rest.begin++;
    if (!has_index || rest.begin == rest.end ||
        (scan_number(rest.begin, rest.end, '.', &value) != rest.end &&
         field_parse(&rest, '.', &value) != FIELD_NUMBER && !is_keyword(rest, "nan")))
      return reject_line(reader, "'%.*s' is not index:value", QUOTE_FIELD(pair));
    if (index > CENTRIK_MAX_COLUMNS) {
      return reject_line(reader, "the index %lld exceeds the limit of %d columns", (long long)index,
                         CENTRIK_MAX_COLUMNS);
    }
    *range = (index_range){min_int64(range->first, index), max_int64(range->end, index + 1)};
    TRY(sparse_file_add_entry(file, file->row_count, index, value));
  }
  return ++file->row_count < INT32_MAX ? CENTRIK_OK : reject_line(reader, "too many rows");
}

/* Returns whether all columns are named by indices, and then extends `range` to cover them. */
static bool include_named_indices(const column_set *columns, index_range *range) {
  index_range extended = *range;
  for (int64_t i = 0, index = 0; i < columns->count; i++) {
    if (!columns->has_header || !parse_integer(columns->names[i], &index) ||
        !is_valid_index(index, CENTRIK_MAX_COLUMNS + 1))
      return false;
    extended = (index_range){min_int64(extended.first, index), max_int64(extended.end, index + 1)};
  }
  *range = extended;
  return true;
}

/* Extends `range` to the columns of the first file, or of a model. Clears *has_names if those are
 * matched by position. */
static centrik_status adopt_columns(const open_request *request, const char *name,
                                    index_range *range, bool *has_names) {
  const table_schema *first = request->first_schema;
  const column_set *required = request->context->options->required_columns;
  if (!first && !required) return CENTRIK_OK;
  column_set columns =
      first ? (column_set){first->names, first->column_count, first->has_header, 0} : *required;
  *has_names = include_named_indices(&columns, range);
  int64_t count =
      columns.has_header ? columns.count : max_int64(columns.count, columns.file_column_count);
  if (*has_names && first && range->end - range->first > count) {
    return FAIL_DATA(request->context,
                     "%s has indices outside those of the first file; concatenate the files", name);
  }
  if (*has_names || range->end - range->first >= count) return CENTRIK_OK;
  if (range->first == 0) {
    range->end = count;
    return CENTRIK_OK;
  }
  return FAIL_DATA(request->context,
                   "cannot tell whether the indices of %s start at 0 or at 1, to match %lld "
                   "columns by position; add 0:0 or %lld:0 to a row",
                   name, (long long)count, (long long)count);
}

static centrik_status name_columns(arena *arena, index_range range, const char ***names) {
  byte_buffer *text = NULL;
  TRY(byte_buffer_create(arena, &text));
  for (int64_t index = range.first; index < range.end; index++)
    TRY(append_number_name(text, (double)index, CENTRIK_FLOAT64));
  return byte_buffer_list_strings(arena, text, range.end - range.first, names);
}

static centrik_status open_libsvm(const open_request *request, source *source) {
  const read_context *context = request->context;
  sparse_file *file = NULL;
  line_reader reader;
  index_range range = {1, 1};
  TRY(sparse_file_create(request, source, &file));
  TRY(line_reader_open(request->stream_arena, file->name, request->stream, &reader));
  for (;;) {
    TRY(line_reader_advance(&reader));
    if (reader.is_at_end) break;
    if (*reader.line.begin != '#') TRY(read_row(&reader, file, &range));
  }
  TRY(check_last_line_complete(&reader));
  if (file->row_count == 0) return reject_empty_input(context, file->name);
  bool has_names = true;
  const char **names = NULL;
  TRY(adopt_columns(request, file->name, &range, &has_names));
  TRY(sparse_file_set_shape(file, file->row_count, range.end - range.first));
  for (int64_t i = 0; i < BUFFER_COUNT(file->entries, sparse_entry); i++)
    BUFFER_ITEMS(file->entries, sparse_entry)[i].column -= (int32_t)range.first;
  if (has_names) TRY(name_columns(context->arena, range, &names));
  TRY(sparse_file_finish(request, names, source));
  return ADD_NOTE(context, "%s is a LIBSVM file; its labels are not used", file->name);
}

const table_format libsvm_table_format = {
    .probe = probe_libsvm, .open = open_libsvm, .read_batch = sparse_file_read_batch};
