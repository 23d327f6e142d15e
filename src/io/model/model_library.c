/* The exported functions of libcentrik_model. */
#include "centrik_model.h"

#include "base/frame.h"
#include "io/format/option_ids.h"
#include "io/model/model_format.h"

#include <stdlib.h>

typedef struct owned_model {
  centrik_model model; /* first, so that centrik_model_free can convert the pointer */
  error_state error_state;
  arena arena;
} owned_model;

static centrik_status export_error(centrik_status status, const char *text, char *message,
                                   size_t message_size) {
  if (status != CENTRIK_OK && message && message_size > 0)
    spell_option_ids(text, (option_spelling){"the option ", '_'}, message, message_size);
  return status;
}

static centrik_status load_owned_model(const char *path, owned_model *owned) {
  model loaded;
  owned->arena.error_state = &owned->error_state;
  TRY(model_load(&owned->arena, path, &loaded));
  owned->model = (centrik_model){.size = sizeof(centrik_model),
                                 .problem = loaded.problem,
                                 .metric = loaded.metric,
                                 .k = loaded.k,
                                 .column_count = loaded.columns.count,
                                 .column_names = loaded.columns.names,
                                 .file_column_count = loaded.columns.file_column_count,
                                 .has_header = loaded.columns.has_header,
                                 .is_standardized = loaded.is_standardized,
                                 .type = loaded.type,
                                 .centers = loaded.centers,
                                 .center_rows = loaded.center_rows,
                                 .center_ids = loaded.center_ids,
                                 .frame = loaded.frame,
                                 .delimiter = loaded.dialect.delimiter,
                                 .decimal_separator = loaded.dialect.decimal_separator,
                                 .dictionaries = loaded.encoding.dictionaries,
                                 .means = loaded.encoding.means,
                                 .center_width = model_get_width(&loaded),
                                 .is_directed = loaded.is_directed};
  return CENTRIK_OK;
}

centrik_status centrik_model_load(const char *path, centrik_model **model, char *message,
                                  size_t message_size) {
  if (model) *model = NULL;
  if (!path || !model)
    return export_error(CENTRIK_ERROR_ARGUMENT, "path and model must not be NULL", message,
                        message_size);
  owned_model *owned = calloc(1, sizeof *owned);
  if (!owned)
    return export_error(CENTRIK_ERROR_MEMORY, "out of memory on the host", message, message_size);
  centrik_status status = load_owned_model(path, owned);
  if (status == CENTRIK_OK) {
    *model = &owned->model;
    return CENTRIK_OK;
  }
  export_error(status, owned->error_state.message, message, message_size);
  centrik_model_free(&owned->model);
  return status;
}

/* `input` may have the size of an earlier version. */
static model import_model(const centrik_model *input) {
  bool has_encoding = input->size >= offsetof(centrik_model, is_directed);
  return (model){.problem = input->problem,
                 .metric = input->metric,
                 .columns = {input->column_names, input->column_count, input->has_header,
                             input->file_column_count},
                 .encoding = {has_encoding ? input->dictionaries : NULL,
                              !is_mixed_metric(input->metric), has_encoding ? input->means : NULL},
                 .is_standardized = input->is_standardized,
                 .is_directed = input->size >= sizeof *input && input->is_directed,
                 .type = input->type,
                 .k = input->k,
                 .centers = input->centers,
                 .center_rows = input->center_rows,
                 .center_ids = input->center_ids,
                 .frame = input->frame,
                 .dialect = {input->delimiter, input->decimal_separator}};
}

/* Returns why the arguments cannot be saved as a loadable model, or NULL if they can. */
static const char *get_argument_error(const char *path, const centrik_model *model) {
  if (!path || !model) return "path and model must not be NULL";
  if (model->size < offsetof(centrik_model, dictionaries))
    return "model->size must be sizeof(centrik_model)";
  if (!model->problem || !model->metric || !model->column_names)
    return "problem, metric and column_names must not be NULL";
  if (model->k < 1 || model->k > CENTRIK_MAX_CLUSTERS)
    return "k must be from 1 to CENTRIK_MAX_CLUSTERS";
  if (model->column_count < 1 || model->column_count > CENTRIK_MAX_COLUMNS)
    return "column_count must be from 1 to CENTRIK_MAX_COLUMNS";
  struct model imported = import_model(model);
  if (!has_valid_dictionaries(&imported)) return ENCODING_REQUIREMENT;
  if (model->frame.shift && !model->frame.scale) return "frame.scale must be set with frame.shift";
  if (model->frame.shift &&
      find_invalid_frame_column(&model->frame, model_get_width(&imported)) >= 0)
    return FRAME_REQUIREMENT;
  if (model->delimiter &&
      !is_valid_dialect((known_dialect){model->delimiter, model->decimal_separator}))
    return DIALECT_REQUIREMENT;
  for (int64_t i = 0; model->center_rows && i < model->k; i++) {
    if (model->center_rows[i] < 0) return "center_rows must be >= 0";
  }
  return NULL;
}

static centrik_status save_model(arena *arena, const char *path, const centrik_model *input) {
  model saved = import_model(input);
  output_set *set = NULL;
  output *output = NULL;
  TRY(output_set_create(arena, &set));
  TRY(output_add(set, "centrik_model_save", path, &output));
  TRY(model_write(arena, set, output, &saved));
  return output_set_commit(set, false);
}

centrik_status centrik_model_save(const char *path, const centrik_model *model, char *message,
                                  size_t message_size) {
  const char *argument_error = get_argument_error(path, model);
  if (argument_error)
    return export_error(CENTRIK_ERROR_ARGUMENT, argument_error, message, message_size);
  error_state error_state = {""};
  arena arena = {.error_state = &error_state};
  centrik_status status = save_model(&arena, path, model);
  arena_rewind(&arena, NULL);
  return export_error(status, error_state.message, message, message_size);
}

void centrik_model_free(centrik_model *model) {
  owned_model *owned = (owned_model *)model;
  if (owned) arena_rewind(&owned->arena, NULL);
  free(owned);
}
