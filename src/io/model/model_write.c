#include "io/model/model_format.h"

#include "io/write/centers.h"

#include <math.h>

#define MAX_INLINE_VALUES 65536

/* Returns `array` with `item` appended. If `item` is NULL or that fails, releases both and
 * returns NULL. */
static json_t *append_item(json_t *array, json_t *item) {
  if (json_array_append_new(array, item) == 0) return array;
  json_decref(array);
  return NULL;
}

/* With allows_missing, NaN is null. Any other value that is not finite fails. */
static json_t *pack_reals(const double *values, int64_t count, bool allows_missing) {
  json_t *array = json_array();
  for (int64_t i = 0; i < count; i++)
    array =
        append_item(array, allows_missing && isnan(values[i]) ? json_null() : json_real(values[i]));
  return array;
}

static json_t *pack_names(const char *const *names, int64_t count) {
  if (!names) return json_null();
  json_t *array = json_array();
  for (int64_t i = 0; i < count; i++) array = append_item(array, json_string(names[i]));
  return array;
}

static json_t *pack_centers(const model *model) {
  if (!model->centers) return json_null();
  int64_t column_count = model_get_width(model);
  json_t *rows = json_array();
  for (int64_t i = 0; i < model->k; i++)
    rows = append_item(rows, pack_reals(model->centers + i * column_count, column_count,
                                        is_mixed_metric(model->metric)));
  return rows;
}

static json_t *pack_center_rows(const model *model) {
  if (!model->center_rows) return json_null();
  json_t *rows = json_array();
  for (int64_t i = 0; i < model->k; i++)
    rows = append_item(rows, json_integer(model->center_rows[i]));
  return rows;
}

static json_t *pack_frame(const model *model) {
  const centrik_frame *frame = &model->frame;
  if (!frame->shift) return json_null();
  return json_pack("{s:s, s:o, s:o}", "precision", get_type_name(frame->precision), "shift",
                   pack_reals(frame->shift, model_get_width(model), false), "scale",
                   pack_reals(frame->scale, model_get_width(model), false));
}

/* Adds a key that changes predictions, so the version rises. Returns `root`, or releases it and
 * returns NULL on failure. */
static json_t *add_version_2_key(json_t *root, const char *key, json_t *value) {
  if (json_object_set_new(root, key, value) == 0 &&
      json_integer_set(json_object_get(root, "version"), MODEL_VERSION) == 0)
    return root;
  json_decref(root);
  return NULL;
}

/* Adds the dialect, unless it is the default of a comma and a point. */
static json_t *add_dialect(json_t *root, known_dialect dialect) {
  bool is_default = dialect.delimiter == ',' && dialect.decimal_separator != ',';
  if (!dialect.delimiter || (dialect.delimiter & 0x80) || is_default) return root;
  const char delimiter[2] = {dialect.delimiter}, decimal[2] = {dialect.decimal_separator};
  return add_version_2_key(
      root, "dialect",
      json_pack("{s:s, s:s?}", "delimiter", delimiter, "decimal", *decimal ? decimal : NULL));
}

static json_t *add_encoding(json_t *root, const model *model) {
  const encoding *encoding = &model->encoding;
  if (encoding->means) {
    root = add_version_2_key(
        root, "means",
        pack_reals(encoding->means, model_get_width(model), is_mixed_metric(model->metric)));
  }
  if (!encoding->dictionaries) return root;
  json_t *lists = json_array();
  for (int64_t i = 0; i < model->columns.count; i++)
    lists = append_item(
        lists, pack_names(encoding->dictionaries[i].names, encoding->dictionaries[i].count));
  return add_version_2_key(root, "categories", lists);
}

static centrik_status write_centers_file(arena *arena, output_set *set, const output *output,
                                         const model *model, json_t **reference) {
  const char *path = arena_format(arena, "%s.centers.npy", output_get_target_path(output));
  if (!path) return CENTRIK_ERROR_MEMORY;
  centrik_type type = CENTRIK_FLOAT32;
  for (int64_t i = 0, count = model->k * model_get_width(model); i < count; i++) {
    if (model->centers[i] != (float)model->centers[i]) type = CENTRIK_FLOAT64;
  }
  struct output *centers_output = NULL;
  TRY(output_add(set, output_get_option(output), path, &centers_output));
  TRY(write_encoded_centers(centers_output, &model->columns, &model->encoding, NULL, type,
                            model->centers, model->k));
  *reference = json_pack("{s:s, s:I}", "file", strrchr(path, '/') + 1, "crc32",
                         compute_centers_checksum(model));
  return CENTRIK_OK;
}

typedef struct dump_state {
  output *output;
  error_state *error_state;
  int64_t size;
  centrik_status status;
} dump_state;

static int write_json_chunk(const char *bytes, size_t count, void *user) {
  dump_state *state = user;
  if (state->status != CENTRIK_OK) return -1;
  state->size += (int64_t)count;
  state->status = state->size < MAX_MODEL_BYTES
                      ? output_write(state->output, bytes, count)
                      : FAIL(state->error_state, CENTRIK_ERROR_DATA,
                             "%s would be larger than the limit for a model, %d MiB",
                             output_get_path(state->output), MAX_MODEL_MIB);
  return state->status == CENTRIK_OK ? 0 : -1;
}

static centrik_status write_json(error_state *error_state, const json_t *root, output *output) {
  dump_state state = {.output = output, .error_state = error_state};
  int failed = json_dump_callback(root, write_json_chunk, &state, JSON_INDENT(1));
  TRY(state.status);
  return failed ? FAIL_MEMORY(error_state) : output_write(output, "\n", 1);
}

centrik_status model_write(arena *arena, output_set *set, output *output, const model *model) {
  if (!output) return CENTRIK_OK;
  json_t *centers = NULL;
  if (model->centers && output_is_file(output) &&
      model->k * model_get_width(model) > MAX_INLINE_VALUES) {
    TRY(write_centers_file(arena, set, output, model, &centers));
  } else {
    centers = pack_centers(model);
  }
  json_t *root = json_pack("{s:s, s:i, s:s, s:s, s:I, s:o, s:b, s:I, s:b, s:s, s:o, s:o, s:o, s:o}",
                           "format", MODEL_FORMAT, "version", 1, "problem", model->problem,
                           "metric", model->metric, "k", (json_int_t)model->k, "columns",
                           pack_names(model->columns.names, model->columns.count), "header",
                           model->columns.has_header, "file_columns",
                           (json_int_t)model->columns.file_column_count, "standardized",
                           model->is_standardized, "type", get_type_name(model->type), "frame",
                           pack_frame(model), "center_rows", pack_center_rows(model), "center_ids",
                           pack_names(model->center_ids, model->k), "centers", centers);
  root = add_encoding(add_dialect(root, model->dialect), model);
  if (model->is_directed) root = add_version_2_key(root, "directed", json_true());
  if (!root) {
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
                "cannot write %s: memory ran out, a number is not finite, or a name is not UTF-8",
                output_get_path(output));
  }
  centrik_status status = write_json(arena->error_state, root, output);
  json_decref(root);
  return status;
}
