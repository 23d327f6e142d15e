/* The model file, which docs/formats.md describes. */
#ifndef CENTRIK_IO_MODEL_MODEL_H
#define CENTRIK_IO_MODEL_MODEL_H

#include "io/file/output.h"
#include "io/format/table_options.h"

#include <string.h>

typedef struct model {
  const char *problem; /* "kmeans", "kmedoids" or "kcenter" */
  const char *metric;  /* as in centrik_choice_name */
  column_set columns;
  encoding encoding; /* of those columns; the centers and the frame have the encoded ones */
  bool is_standardized;
  bool is_directed;  /* the edges of a graph are one-way */
  centrik_type type; /* of the input that was fitted */
  int64_t k;
  const double *centers;         /* k x model_get_width; NULL for a matrix or a graph */
  const int64_t *center_rows;    /* k file rows if the centers are rows, else NULL */
  const char *const *center_ids; /* k of them, or NULL */
  centrik_frame frame;           /* its `shift` and `scale` are NULL if there is none */
  const char *centers_path;      /* set by model_load: the .npy that held the centers, or NULL */
  known_dialect dialect;         /* of the text that was fitted */
} model;

static inline int64_t model_get_width(const model *model) {
  return encoding_count_columns(&model->encoding, model->columns.count);
}

#define DIALECT_REQUIREMENT                                                                        \
  "the dialect needs a delimiter that is not a quote or part of a number, and a decimal point or " \
  "comma"

static inline bool is_valid_dialect(known_dialect dialect) {
  return is_valid_delimiter(dialect.delimiter) && strchr(".,", dialect.decimal_separator);
}

/* Writes the model as JSON to `output`, or does nothing if that is NULL. Large centers go to a
 * .npy file next to it, which is added to `set`. */
centrik_status model_write(arena *arena, output_set *set, output *output, const model *model);

/* Reads and validates a model file. `arena` owns everything that `model` refers to. */
centrik_status model_load(arena *arena, const char *path, model *model);

#endif
