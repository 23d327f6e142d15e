/* libcentrik_model: reads and writes the model files of the centrik command.
 *
 * It needs no device and does not link libcentrik. docs/formats.md describes the file. */
#ifndef CENTRIK_MODEL_H
#define CENTRIK_MODEL_H

#include "centrik.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The categories of a column. Under the gower metric, the column's value is an index of `names`.
 * Under the others it is one-hot encoded: a center has one value for each name. */
typedef struct centrik_dictionary {
  const char *const *names; /* NULL for a numeric column */
  int64_t count;
} centrik_dictionary;

/* Strings are UTF-8. New fields go at the end. */
typedef struct centrik_model {
  size_t size;         /* sizeof(centrik_model) */
  const char *problem; /* "kmeans", "kmedoids" or "kcenter" */
  const char *metric;  /* as in centrik_choice_name */
  int64_t k;
  int64_t column_count;
  const char *const *column_names; /* without a header, the columns' indices in the input */
  int64_t file_column_count;       /* of the input, including the columns that were not used */
  bool has_header;
  bool is_standardized;
  centrik_type type;                      /* of the input */
  const double *centers;                  /* k x center_width; NULL for a matrix or a graph */
  const int64_t *center_rows;             /* k rows of the input, or NULL */
  const char *const *center_ids;          /* k ids, or NULL */
  centrik_frame frame;                    /* `shift` and `scale` are NULL if the model has none */
  char delimiter;                         /* of the text that was fitted, or 0 */
  char decimal_separator;                 /* of that text, or 0 */
  const centrik_dictionary *dictionaries; /* one for each column; NULL if all are numeric */
  const double *means; /* center_width values that replace missing ones, unless NaN; or NULL */
  /* Values in a center and in the frame: column_count, unless a column is one-hot encoded. Loading
   * sets it, and saving ignores it. */
  int64_t center_width;
  bool is_directed; /* as centrik_options.directed */
} centrik_model;

/* On failure, each function writes a NUL-terminated message of at most message_size bytes to
 * `message`, unless that is NULL. */

/* Reads a model, which the caller frees with centrik_model_free. `*model` is NULL on failure. */
CENTRIK_API centrik_status centrik_model_load(const char *path, centrik_model **model,
                                              char *message, size_t message_size);

/* Replaces the file at `path` atomically. Large centers go to PATH.centers.npy. */
CENTRIK_API centrik_status centrik_model_save(const char *path, const centrik_model *model,
                                              char *message, size_t message_size);

/* Frees a model from centrik_model_load and everything that it points to. Accepts NULL. */
CENTRIK_API void centrik_model_free(centrik_model *model);

#ifdef __cplusplus
}
#endif

#endif
