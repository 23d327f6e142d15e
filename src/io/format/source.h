/* One open input file, and the use of each of its columns. */
#ifndef CENTRIK_IO_FORMAT_SOURCE_H
#define CENTRIK_IO_FORMAT_SOURCE_H

#include "io/file/stream.h"
#include "io/format/schema.h"
#include "io/format/table_options.h"
#include "io/format/totals.h"

#include <math.h>

/* A role >= 0 is the index of the column among the values of a row. */
enum {
  ROLE_IGNORED = -1,
  ROLE_MONITORED = -2, /* excluded for its type in the sample, which the other rows must confirm */
  ROLE_WEIGHT = -3,
  ROLE_ID = -4,
  ROLE_GROUP = -5,
  ROLE_DEMAND = -6
};

/* Statistics of text rows that are evaluated after the last row of a file. */
typedef struct text_statistics {
  int64_t empty_row_count;    /* lines with only delimiters */
  bool has_formatted_numbers; /* see FIELD_FORMATTED_NUMBER */
  row_totals totals;
} text_statistics;

static inline void merge_text_statistics(text_statistics *total, const text_statistics *addend) {
  total->empty_row_count += addend->empty_row_count;
  total->has_formatted_numbers |= addend->has_formatted_numbers;
  totals_merge(&total->totals, &addend->totals);
}

typedef struct source {
  const table_format *format;
  input_file file;

  /* Set by the format. */
  table_schema schema;
  void *state;                 /* private to the format */
  const struct array *array;   /* NULL unless the file is a dense array with random access */
  struct sparse_file *sparse;  /* NULL unless the file is sparse; valid until the next one opens */
  int64_t start_position;      /* what precedes this rank's partition: rows, or bytes of text */
  bool is_split_inside_quotes; /* the next rank's speculative seek ends inside a quoted field */

  /* Set by the reader. */
  int64_t *roles;             /* one per column */
  const char **display_names; /* for messages: the first file's, if either file has no header */
  bool is_reordered;          /* the column order differs from the first file's */
  int64_t row_count;          /* read so far */
  text_statistics statistics;
  int64_t *numeric_excess; /* as in row_batch */
} source;

typedef struct excluded_column {
  const char *name;
  const char *reason; /* such as "text", "empty", "identifier", "excluded" or "weights" */
} excluded_column;

/* The columns that a reader uses, which are the same for all of its files. */
typedef struct selection {
  column_set columns;
  int64_t value_count; /* values per row: 1 for an edge, else columns.count */
  excluded_column *excluded_columns;
  int64_t excluded_column_count;
  const char *weights_path;   /* NULL unless the weights come from a file */
  const char *weight_name;    /* NULL unless they come from a column */
  const bool *is_categorical; /* one per value; NULL if all are numeric */
  const char *demand_path;    /* NULL unless the demands come from a file other than the weights' */
  bool has_demand_column;     /* other than that of the weights */
  bool has_ids;
  bool has_implicit_ids;       /* the ids are read only to join a side file */
  bool has_reversed_endpoints; /* an edge's two ids are in file order: to, then from */
} selection;

static inline bool is_categorical_role(const selection *selection, int64_t role) {
  return selection->is_categorical && role >= 0 && selection->is_categorical[role];
}

#endif
