#include "io/table/encoder.h"

#include "base/numbers.h"
#include "io/file/number.h"
#include "io/table/reader/reader_state.h"

#include <string.h>

enum {
  CHUNK_VALUES = 1 << 15,
  MAX_ONE_HOT_CATEGORIES = 4096, /* of one column */
  MIN_IDENTIFIER_CATEGORIES = 20 /* fewer may all be distinct by chance */
};

#define MAX_NUMERIC_CATEGORY 1e15 /* above it, different integers may round to the same double */

typedef struct encoder {
  centrik_matrix input; /* a category is an index of reader->categories */
  encoding encoding;
  int64_t width; /* of an encoded row */
  /* Per categorical column: the dictionary index of each input category. That of a category which a
   * one-hot model lacks is past the dictionary's end. */
  int64_t **indices;
  int64_t chunk_rows;
  double *chunk; /* of input rows */
} encoder;

static void encode_row(const encoder *encoder, const double *input, double *output) {
  const encoding *encoding = &encoder->encoding;
  double *next = output;
  for (int64_t column = 0; column < encoder->input.columns; column++) {
    double value = input[column];
    bool is_categorical = encoding_get_dictionary(encoding, column) != NULL;
    if (is_categorical && !isnan(value)) value = (double)encoder->indices[column][(int64_t)value];
    bool is_one_hot = is_categorical && encoding->is_one_hot && !isnan(value);
    int64_t width = encoding_get_width(encoding, column);
    for (int64_t i = 0; i < width; i++) *next++ = is_one_hot ? value == (double)i : value;
  }
  for (int64_t j = 0; encoding->means && j < encoder->width; j++) {
    if (isnan(output[j])) output[j] = encoding->means[j];
  }
}

/* The centrik_read_fn of an encoded table; `user` is the encoder. */
static int read_encoded_rows(void *user, int64_t first, int64_t count, void *values) {
  const encoder *encoder = user;
  for (int64_t done = 0; done < count; done += encoder->chunk_rows) {
    int64_t row_count = min_int64(encoder->chunk_rows, count - done);
    if (fetch_rows_as_doubles(&encoder->input, first + done, row_count, encoder->chunk)) return 1;
    for (int64_t i = 0; i < row_count; i++) {
      encode_row(encoder, encoder->chunk + i * encoder->input.columns,
                 (double *)values + (done + i) * encoder->width);
    }
  }
  return 0;
}

static centrik_status check_category_count(const reader *reader, int64_t column,
                                           int64_t row_count) {
  const char *name = reader->selection.columns.names[column];
  long long count = reader->categories[column].count;
  if (!reader->options.is_mixed && count == 0)
    return FAIL_DATA(&reader->context, "column '%s' has no value, so it has no category", name);
  if (!reader->options.is_mixed && count > MAX_ONE_HOT_CATEGORIES) {
    return FAIL_DATA(&reader->context,
                     "column '%s' has %lld categories, and one-hot encoding takes at most %d; the "
                     "gower metric has no limit",
                     name, count, MAX_ONE_HOT_CATEGORIES);
  }
  if (count < MIN_IDENTIFIER_CATEGORIES || count <= row_count / 2) return CENTRIK_OK;
  return ADD_NOTE(
      &reader->context,
      "column '%s' has %lld categories in %lld rows, so it groups few of them; " IO_OPTION_ID
      " or " IO_OPTION_EXCLUDE " leaves it out",
      name, count, (long long)row_count);
}

/* Sets *keys to the names of `dictionary`, with one spelling for all numbers of the same value. */
static centrik_status normalize_numbers(arena *arena, centrik_dictionary dictionary,
                                        const char ***keys) {
  ALLOCATE(arena, *keys, dictionary.count);
  for (int64_t i = 0; i < dictionary.count; i++) {
    const char *name = dictionary.names[i], *end = name + strlen(name);
    double value = 0;
    (*keys)[i] = name;
    if (scan_number(name, end, '.', &value) != end || fabs(value) >= MAX_NUMERIC_CATEGORY) continue;
    char text[NUMBER_TEXT_SIZE];
    format_real(text, value == 0 ? 0 : value, CENTRIK_FLOAT64);
    (*keys)[i] = arena_format(arena, "%s", text);
    if (!(*keys)[i]) return CENTRIK_ERROR_MEMORY;
  }
  return CENTRIK_OK;
}

/* Sets found[i] to the index in `required` of the category i of `dictionary`, or to a negative
 * value. A number also matches the only one of the same value, as a typed column does not keep the
 * spelling of 1.50 or 00123. */
static centrik_status locate_categories(arena *arena, centrik_dictionary required,
                                        centrik_dictionary dictionary, int64_t *found) {
  const char **required_keys = NULL, **keys = NULL;
  int64_t *found_by_value = NULL;
  ALLOCATE(arena, found_by_value, dictionary.count);
  TRY(normalize_numbers(arena, required, &required_keys));
  TRY(normalize_numbers(arena, dictionary, &keys));
  TRY(locate_names(arena, required.names, required.count, dictionary.names, dictionary.count,
                   found));
  TRY(locate_names(arena, required_keys, required.count, keys, dictionary.count, found_by_value));
  for (int64_t i = 0; i < dictionary.count; i++) {
    if (found[i] < 0) found[i] = found_by_value[i];
  }
  return CENTRIK_OK;
}

/* Sets `dictionary` to the required one of `column`, and changes `indices` from its old names to
 * the new ones. The names that the required one lacks follow its own; they count only in a mixed
 * table. */
static centrik_status match_dictionary(arena *arena, const reader *reader, int64_t column,
                                       centrik_dictionary *dictionary, int64_t *indices) {
  centrik_dictionary required = reader->options.required_encoding.dictionaries[column];
  int64_t *found = NULL, count = required.count;
  const char **names = NULL;
  ALLOCATE(arena, found, dictionary->count);
  ALLOCATE(arena, names, required.count + dictionary->count);
  TRY_SCOPED(arena, locate_categories(arena, required, *dictionary, found));
  for (int64_t i = 0; i < required.count; i++) names[i] = required.names[i];
  for (int64_t i = 0; i < dictionary->count; i++) {
    if (found[i] >= 0) continue;
    found[i] = count;
    names[count++] = dictionary->names[i];
  }
  for (int64_t i = 0; i < dictionary->count; i++) indices[i] = found[indices[i]];
  *dictionary = (centrik_dictionary){names, reader->options.is_mixed ? count : required.count};
  if (count == required.count) return CENTRIK_OK;
  return ADD_NOTE(
      &reader->context,
      "column '%s' has categories that the fitted rows lack, such as '%.200s'; there are %lld",
      reader->selection.columns.names[column], names[required.count],
      (long long)(count - required.count));
}

static centrik_status create_dictionaries(arena *arena, const reader *reader, encoder *encoder) {
  const centrik_dictionary *required = reader->options.required_encoding.dictionaries;
  centrik_dictionary *dictionaries = NULL;
  ALLOCATE(arena, dictionaries, encoder->input.columns);
  ALLOCATE(arena, encoder->indices, encoder->input.columns);
  encoder->encoding.dictionaries = dictionaries;
  for (int64_t column = 0; column < encoder->input.columns; column++) {
    if (!reader->selection.is_categorical[column]) continue;
    const char **names = NULL;
    TRY(name_set_sort(arena, &reader->categories[column], &names, &encoder->indices[column]));
    dictionaries[column] = (centrik_dictionary){names, reader->categories[column].count};
    TRY(required ? match_dictionary(arena, reader, column, &dictionaries[column],
                                    encoder->indices[column])
                 : check_category_count(reader, column, encoder->input.rows));
  }
  return CENTRIK_OK;
}

static centrik_status name_encoded_columns(arena *arena, const encoder *encoder,
                                           table_report *report) {
  const char **names = NULL;
  ALLOCATE(arena, names, encoder->width);
  report->unencoded_columns = report->columns;
  report->columns.names = names;
  report->columns.count = encoder->width;
  for (int64_t column = 0; column < encoder->input.columns; column++) {
    const centrik_dictionary *dictionary = encoding_get_dictionary(&encoder->encoding, column);
    const char *name = report->unencoded_columns.names[column];
    for (int64_t i = 0; i < encoding_get_width(&encoder->encoding, column); i++, names++) {
      *names = dictionary && encoder->encoding.is_one_hot
                   ? arena_format(arena, "%s=%s", name, dictionary->names[i])
                   : name;
      if (!*names) return CENTRIK_ERROR_MEMORY;
    }
  }
  return CENTRIK_OK;
}

/* Kahan's compensated sum of the values that a column has. */
typedef struct column_sum {
  double sum, error;
  int64_t count;
} column_sum;

static void add_to_sum(column_sum *total, double value) {
  if (isnan(value)) return;
  double term = value - total->error, sum = total->sum + term;
  total->error = (sum - total->sum) - term;
  total->sum = sum;
  total->count++;
}

/* Adds the rows in order, so the sums do not depend on threads or ranks. */
static centrik_status sum_columns(arena *arena, encoder *encoder, column_sum *sums) {
  int64_t chunk_rows = ceil_divide(CHUNK_VALUES, encoder->width);
  double *values = NULL;
  ALLOCATE(arena, values, chunk_rows * encoder->width);
  for (int64_t first = 0; first < encoder->input.rows; first += chunk_rows) {
    int64_t count = min_int64(chunk_rows, encoder->input.rows - first);
    if (read_encoded_rows(encoder, first, count, values)) return CENTRIK_ERROR_IO;
    for (int64_t i = 0; i < count; i++) {
      for (int64_t j = 0; j < encoder->width; j++)
        add_to_sum(&sums[j], values[i * encoder->width + j]);
    }
  }
  return CENTRIK_OK;
}

/* Sets encoder->encoding.means, and *filled_count to the input values that they replace. A category
 * code has no mean, and stays missing. */
static centrik_status fit_means(arena *arena, const reader *reader, encoder *encoder,
                                int64_t *filled_count) {
  const encoding *encoding = &encoder->encoding;
  column_sum *sums = NULL;
  double *means = NULL;
  ALLOCATE(arena, sums, encoder->width);
  ALLOCATE(arena, means, encoder->width);
  TRY_SCOPED(arena, sum_columns(arena, encoder, sums));
  for (int64_t column = 0, j = 0; column < encoder->input.columns; column++) {
    bool is_code = encoding_get_dictionary(encoding, column) && !encoding->is_one_hot;
    if (!is_code && sums[j].count == 0) {
      return FAIL_DATA(&reader->context,
                       "column '%s' has no value, so it has no mean; " IO_OPTION_EXCLUDE
                       " leaves it out",
                       reader->selection.columns.names[column]);
    }
    if (!is_code) *filled_count += encoder->input.rows - sums[j].count;
    for (int64_t end = j + encoding_get_width(encoding, column); j < end; j++)
      means[j] = is_code ? NAN : sums[j].sum / (double)sums[j].count;
  }
  encoder->encoding.means = means;
  if (*filled_count == 0) return CENTRIK_OK;
  return ADD_NOTE(&reader->context,
                  "missing values are filled with their columns' means; there are %lld",
                  (long long)*filled_count);
}

centrik_status table_encode(arena *arena, table *table) {
  reader *reader = table->reader;
  const table_options *options = &reader->options;
  encoder *encoder = NULL;
  ALLOCATE(arena, encoder, 1);
  *encoder = (struct encoder){
      .input = table->matrix,
      .encoding = {.is_one_hot = !options->is_mixed, .means = options->required_encoding.means},
      .chunk_rows = ceil_divide(CHUNK_VALUES, table->matrix.columns)};
  ALLOCATE(arena, encoder->chunk, encoder->chunk_rows * table->matrix.columns);
  if (reader->selection.is_categorical) TRY(create_dictionaries(arena, reader, encoder));
  encoder->width = encoding_count_columns(&encoder->encoding, table->matrix.columns);
  if (encoder->width > CENTRIK_MAX_COLUMNS) {
    return FAIL_DATA(&reader->context, IO_OPTION_CATEGORICAL " gives %lld columns; the limit is %d",
                     (long long)encoder->width, CENTRIK_MAX_COLUMNS);
  }
  bool changes_values = encoder->encoding.dictionaries || encoder->encoding.means;
  int64_t filled_count = 0;
  if (options->missing == MISSING_MEAN && !options->required_columns)
    TRY(fit_means(arena, reader, encoder, &filled_count));
  reader->report.encoding = encoder->encoding;
  if (encoder->encoding.dictionaries) TRY(name_encoded_columns(arena, encoder, &reader->report));
  if (!changes_values && filled_count == 0) return CENTRIK_OK;
  table->matrix = (centrik_matrix){CENTRIK_FLOAT64, table->matrix.rows, encoder->width,
                                   .read = read_encoded_rows, .user = encoder};
  return CENTRIK_OK;
}
