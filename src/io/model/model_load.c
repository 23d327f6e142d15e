#include "io/model/model_format.h"

#include "base/frame.h"
#include "io/array/array.h"
#include "io/format/option_ids.h"

#include <stdlib.h>

typedef struct loader {
  arena *arena;
  const char *path;
  stream *stream;
  centrik_status status; /* of the stream */
} loader;

static centrik_status reject_model(const loader *loader, const char *what) {
  return FAIL(loader->arena->error_state, CENTRIK_ERROR_DATA, "the model %s is corrupt: %s",
              loader->path, what);
}

static size_t read_json(void *bytes, size_t count, void *user) {
  loader *loader = user;
  size_t read_count = 0;
  loader->status = stream_read(loader->stream, bytes, count, &read_count);
  return loader->status == CENTRIK_OK ? read_count : (size_t)-1;
}

/* Opens loader->stream and enforces MAX_MODEL_BYTES. A pipe or gzip file is copied first, as its
 * size is unknown. */
static centrik_status open_stream(loader *loader) {
  arena *arena = loader->arena;
  input_file file;
  TRY(input_file_open(arena, loader->path, &file));
  TRY(stream_open(arena, &file, &loader->stream));
  if (!file.is_seekable || stream_is_compressed(loader->stream)) {
    TRY(stream_spool(arena, loader->stream, MAX_MODEL_BYTES, &file));
    TRY(stream_open(arena, &file, &loader->stream));
    if (stream_is_compressed(loader->stream)) return reject_model(loader, "it is compressed twice");
  }
  if (file.size <= MAX_MODEL_BYTES) return CENTRIK_OK;
  return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
              "%s is larger than the limit for a model, %d MiB", loader->path, MAX_MODEL_MIB);
}

static centrik_status parse_json(loader *loader, json_t **root) {
  json_error_t error;
  char bom[3];
  if (memcmp(stream_peek(loader->stream), "\xEF\xBB\xBF", sizeof bom) == 0)
    read_json(bom, sizeof bom, loader);
  *root = json_load_callback(read_json, loader, JSON_REJECT_DUPLICATES, &error);
  TRY(arena_defer(loader->arena, release_json, *root));
  TRY(loader->status);
  if (*root) return CENTRIK_OK;
  if (!error.text[0]) return FAIL_MEMORY(loader->arena->error_state);
  return FAIL(loader->arena->error_state, CENTRIK_ERROR_DATA,
              "%s is not a centrik model: line %d: %s", loader->path, error.line, error.text);
}

static centrik_status check_format(const loader *loader, const json_t *root) {
  error_state *error_state = loader->arena->error_state;
  const char *format = json_string_value(json_object_get(root, "format"));
  if (!format || strcmp(format, MODEL_FORMAT) != 0) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "%s is not a centrik model; " IO_OPTION_MODEL " writes one", loader->path);
  }
  long long version = json_integer_value(json_object_get(root, "version"));
  if (version >= 1 && version <= MODEL_VERSION) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "%s is a model of version %lld, and this centrik reads versions 1 to %d",
              loader->path, version, MODEL_VERSION);
}

static bool has_length(const json_t *array, int64_t count) {
  return json_is_array(array) && (int64_t)json_array_size(array) == count;
}

/* With allows_missing, null is NaN. */
static bool unpack_reals(const json_t *array, int64_t count, bool allows_missing, double *values) {
  if (!has_length(array, count)) return false;
  for (int64_t i = 0; i < count; i++) {
    const json_t *value = json_array_get(array, (size_t)i);
    if (!json_is_number(value) && !(allows_missing && json_is_null(value))) return false;
    values[i] = json_is_null(value) ? NAN : json_number_value(value);
  }
  return true;
}

static bool unpack_type(const char *name, centrik_type *type) {
  *type =
      name && strcmp(name, get_type_name(CENTRIK_FLOAT32)) == 0 ? CENTRIK_FLOAT32 : CENTRIK_FLOAT64;
  return name && strcmp(name, get_type_name(*type)) == 0;
}

static centrik_status unpack_names(const loader *loader, const json_t *array, int64_t count,
                                   const char *error_message, const char *const **unpacked) {
  const char **names = NULL;
  if (!has_length(array, count)) return reject_model(loader, error_message);
  ALLOCATE(loader->arena, names, count);
  *unpacked = names;
  for (int64_t i = 0; i < count; i++) {
    names[i] = json_string_value(json_array_get(array, (size_t)i));
    if (!names[i]) return reject_model(loader, error_message);
  }
  return CENTRIK_OK;
}

static centrik_status unpack_columns(const loader *loader, const json_t *array,
                                     column_set *columns) {
  columns->count = (int64_t)json_array_size(array);
  if (columns->count > CENTRIK_MAX_COLUMNS)
    return reject_model(loader, "it has too many 'columns'");
  if (columns->count == 0) return reject_model(loader, "'columns' is not a list of names");
  return unpack_names(loader, array, columns->count, "'columns' is not a list of names",
                      &columns->names);
}

static centrik_status unpack_dictionaries(const loader *loader, const json_t *lists, model *model) {
  const char *error_message = "'categories' is not null or a list of names for each column";
  centrik_dictionary *dictionaries = NULL;
  if (!lists || json_is_null(lists)) return CENTRIK_OK;
  if (!has_length(lists, model->columns.count)) return reject_model(loader, error_message);
  ALLOCATE(loader->arena, dictionaries, model->columns.count);
  for (int64_t column = 0; column < model->columns.count; column++) {
    const json_t *list = json_array_get(lists, (size_t)column);
    if (json_is_null(list)) continue;
    model->encoding.dictionaries = dictionaries;
    dictionaries[column].count = (int64_t)json_array_size(list);
    TRY(unpack_names(loader, list, dictionaries[column].count, error_message,
                     &dictionaries[column].names));
  }
  return has_valid_dictionaries(model) ? CENTRIK_OK : reject_model(loader, ENCODING_REQUIREMENT);
}

static centrik_status unpack_encoding(const loader *loader, const json_t *root, model *model) {
  bool is_mixed = is_mixed_metric(model->metric);
  model->encoding.is_one_hot = !is_mixed;
  TRY(unpack_dictionaries(loader, json_object_get(root, "categories"), model));
  const json_t *array = json_object_get(root, "means");
  if (!array || json_is_null(array)) return CENTRIK_OK;
  double *means = NULL;
  ALLOCATE(loader->arena, means, model_get_width(model));
  model->encoding.means = means;
  if (unpack_reals(array, model_get_width(model), is_mixed, means)) return CENTRIK_OK;
  return reject_model(loader, "'means' is not a number for each column");
}

static centrik_status unpack_frame(const loader *loader, const json_t *frame, model *model) {
  if (json_is_null(frame)) return CENTRIK_OK;
  int64_t count = model_get_width(model);
  double *values = NULL;
  ALLOCATE(loader->arena, values, 2 * count);
  model->frame.shift = values;
  model->frame.scale = values + count;
  bool is_valid = unpack_type(json_string_value(json_object_get(frame, "precision")),
                              &model->frame.precision) &&
                  unpack_reals(json_object_get(frame, "shift"), count, false, values) &&
                  unpack_reals(json_object_get(frame, "scale"), count, false, values + count);
  if (!is_valid)
    return reject_model(loader, "'frame' needs a precision, and a shift and scale for each column");
  if (find_invalid_frame_column(&model->frame, count) < 0) return CENTRIK_OK;
  return reject_model(loader, FRAME_REQUIREMENT);
}

static centrik_status unpack_dialect(const loader *loader, const json_t *object, model *model) {
  if (!object) return CENTRIK_OK;
  const char *delimiter = json_string_value(json_object_get(object, "delimiter"));
  const char *decimal = json_string_value(json_object_get(object, "decimal"));
  if (!delimiter || strlen(delimiter) != 1 || (decimal && strlen(decimal) != 1))
    return reject_model(loader, DIALECT_REQUIREMENT);
  model->dialect = (known_dialect){*delimiter, *(decimal ? decimal : "")};
  return is_valid_dialect(model->dialect) ? CENTRIK_OK : reject_model(loader, DIALECT_REQUIREMENT);
}

static centrik_status unpack_center_rows(const loader *loader, const json_t *array, model *model) {
  if (json_is_null(array)) return CENTRIK_OK;
  bool is_valid = has_length(array, model->k);
  int64_t *rows = NULL;
  ALLOCATE(loader->arena, rows, json_array_size(array));
  model->center_rows = rows;
  for (int64_t i = 0; is_valid && i < model->k; i++) {
    const json_t *row = json_array_get(array, (size_t)i);
    rows[i] = json_integer_value(row);
    is_valid = json_is_integer(row) && rows[i] >= 0;
  }
  return is_valid ? CENTRIK_OK : reject_model(loader, "'center_rows' is not k row numbers");
}

static centrik_status unpack_centers(const loader *loader, const json_t *rows, model *model) {
  int64_t column_count = model_get_width(model);
  bool is_valid = has_length(rows, model->k);
  for (int64_t i = 0; is_valid && i < model->k; i++)
    is_valid = has_length(json_array_get(rows, (size_t)i), column_count);
  double *centers = NULL;
  if (is_valid) ALLOCATE(loader->arena, centers, model->k * column_count);
  model->centers = centers;
  for (int64_t i = 0; is_valid && i < model->k; i++) {
    is_valid = unpack_reals(json_array_get(rows, (size_t)i), column_count,
                            is_mixed_metric(model->metric), centers + i * column_count);
  }
  return is_valid ? CENTRIK_OK
                  : reject_model(loader, "'centers' is not k rows with a number for each column");
}

/* Sets model->centers_path to `name` in the directory of the model file, with symbolic links
 * resolved. */
static centrik_status find_centers_file(const loader *loader, const char *name, model *model) {
  if (!name || strchr(name, '/')) return reject_model(loader, "'centers' names no file beside it");
  char *real_path = realpath(loader->path, NULL);
  model->centers_path =
      real_path ? arena_format(loader->arena, "%.*s/%s", (int)(strrchr(real_path, '/') - real_path),
                               real_path, name)
                : arena_format(loader->arena, "./%s", name);
  free(real_path);
  return model->centers_path ? CENTRIK_OK : CENTRIK_ERROR_MEMORY;
}

static centrik_status read_centers_file(const loader *loader, const json_t *reference,
                                        model *model) {
  arena *arena = loader->arena;
  input_file file;
  stream *stream = NULL;
  array array;
  TRY(find_centers_file(loader, json_string_value(json_object_get(reference, "file")), model));
  TRY(input_file_open(arena, model->centers_path, &file));
  TRY(stream_open(arena, &file, &stream));
  TRY(array_open(arena, &file, stream, &array));
  if (array.format == ARRAY_NPY && !array.stream && array.row_count == model->k &&
      array.column_count == model_get_width(model)) {
    double *centers = NULL;
    array_request request;
    ALLOCATE(arena, centers, array.row_count * array.column_count);
    TRY(array_request_init(arena, &array, CENTRIK_FLOAT64, &request));
    for (; request.first_row < array.row_count; request.first_row += request.row_count) {
      request.values = centers + request.first_row * array.column_count;
      TRY(array_read(&array, &request));
    }
    model->centers = centers;
    if (compute_centers_checksum(model) == json_integer_value(json_object_get(reference, "crc32")))
      return CENTRIK_OK;
  }
  return FAIL(arena->error_state, CENTRIK_ERROR_DATA, "%s does not hold the centers of %s",
              file.name, loader->path);
}

static centrik_status unpack_scalars(const loader *loader, json_t *root, model *model) {
  json_int_t k = 0;
  json_int_t file_columns = 0;
  int has_header = 0;
  int standardized = 0;
  int is_directed = 0;
  const char *type = NULL;
  json_error_t error;
  if (json_unpack_ex(root, &error, 0, "{s:s, s:s, s:I, s:b, s:I, s:b, s:s, s?b}", "problem",
                     &model->problem, "metric", &model->metric, "k", &k, "header", &has_header,
                     "file_columns", &file_columns, "standardized", &standardized, "type", &type,
                     "directed", &is_directed)) {
    return reject_model(loader, error.text);
  }
  if (k < 1 || k > CENTRIK_MAX_CLUSTERS) return reject_model(loader, "'k' is out of range");
  if (!unpack_type(type, &model->type))
    return reject_model(loader, "'type' is not float32 or float64");
  if (is_directed && strcasecmp(model->metric, "graph") != 0)
    return reject_model(loader, "'directed' needs the graph metric");
  model->k = k;
  model->is_standardized = standardized;
  model->is_directed = is_directed;
  model->columns = (column_set){.has_header = has_header, .file_column_count = file_columns};
  return CENTRIK_OK;
}

centrik_status model_load(arena *arena, const char *path, model *model) {
  loader loader = {.arena = arena, .path = path};
  *model = (struct model){0};
  json_t *root = NULL;
  TRY(open_stream(&loader));
  TRY(parse_json(&loader, &root));
  TRY(check_format(&loader, root));
  TRY(unpack_scalars(&loader, root, model));
  TRY(unpack_columns(&loader, json_object_get(root, "columns"), &model->columns));
  TRY(unpack_encoding(&loader, root, model));
  TRY(unpack_frame(&loader, json_object_get(root, "frame"), model));
  TRY(unpack_dialect(&loader, json_object_get(root, "dialect"), model));
  TRY(unpack_center_rows(&loader, json_object_get(root, "center_rows"), model));
  const json_t *ids = json_object_get(root, "center_ids");
  if (ids && !json_is_null(ids))
    TRY(unpack_names(&loader, ids, model->k, "'center_ids' is not k names", &model->center_ids));
  const json_t *centers = json_object_get(root, "centers");
  if (json_is_null(centers)) return CENTRIK_OK;
  return (json_is_object(centers) ? read_centers_file : unpack_centers)(&loader, centers, model);
}
