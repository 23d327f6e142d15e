/* What a caller specifies about an input table. */
#ifndef CENTRIK_IO_FORMAT_TABLE_OPTIONS_H
#define CENTRIK_IO_FORMAT_TABLE_OPTIONS_H

#include "comm/communicator.h"
#include "io/format/encoding.h"
#include "io/format/schema.h"

/* How the rows are interpreted, which determines the column selection and the valid values. */
typedef enum table_kind {
  TABLE_POINTS,       /* the numeric columns */
  TABLE_UNIT_VECTORS, /* the same, and an all-zero row counts as missing (cosine) */
  TABLE_COORDINATES,  /* latitude, then longitude (haversine) */
  TABLE_MATRIX,       /* every column; a column of row names becomes the ids */
  TABLE_EDGES         /* from, to, length */
} table_kind;

enum { MAX_LATITUDE = 90, MAX_LONGITUDE = 360 }; /* magnitudes, in degrees */

typedef enum header_rule { HEADER_DETECT, HEADER_YES, HEADER_NO } header_rule;

/* MISSING_DEFAULT skips rows with a missing value, but fails if they exceed 10% of the rows. It
 * keeps them in a mixed table, and for a model that has means. */
typedef enum missing_rule {
  MISSING_DEFAULT,
  MISSING_ERROR,
  MISSING_SKIP,
  MISSING_MEAN
} missing_rule;

typedef enum totals_rule { TOTALS_DEFAULT, TOTALS_ERROR, TOTALS_KEEP } totals_rule;

/* The columns that are clustered. */
typedef struct column_set {
  const char *const *names; /* without a header, their indices in the file */
  int64_t count;
  bool has_header;
  int64_t file_column_count; /* including the excluded columns */
} column_set;

/* This rank's partition of a table that several ranks load; see plan_partition. */
typedef struct table_partition {
  int rank;
  int rank_count;
  communicator *communicator;
  const int64_t *file_offsets; /* of each file in their concatenation, then the total size */
} table_partition;

typedef struct table_format table_format;

/* Zero is the default of every field except the paths. Strings must outlive the reader. */
typedef struct table_options {
  const char *const *paths; /* "-" is standard input */
  int path_count;
  const table_format *format; /* NULL to probe each file */
  const char *array;          /* its name, in a file that holds several */
  table_kind kind;
  const char *columns;     /* a comma list of names, indices and ranges such as 2-5 */
  const char *exclude;     /* the same syntax */
  const char *categorical; /* the same syntax */
  bool is_mixed;  /* for Gower's distance: text columns are used, and categories are not one-hot */
  const char *id; /* a column */
  const char *group_by;               /* a column; only for table_load by a single process */
  const char *weights;                /* a column, else a file */
  const char *demand;                 /* the same; only for table_load by a single process */
  const column_set *required_columns; /* a model's columns; overrides `columns` and `exclude` */
  encoding required_encoding;         /* of required_columns */
  const column_set *side_columns;     /* of a file that will be joined to the rows, or NULL */
  bool is_side_file;                  /* the input is such a file */
  bool is_cost_list; /* set by the reader for a long table of costs, which it reads as edges */
  header_rule header;
  const char *delimiter; /* one character, `\t`, `tab` or `space` */
  const char *decimal;   /* `.` or `,` */
  quote_rule quotes;
  known_dialect model_dialect; /* decides where the file is ambiguous */
  int64_t header_lines; /* records in the header, of which the first has the names; 0 to detect */
  totals_rule totals;
  bool has_skip_lines;
  int64_t skip_lines;
  missing_rule missing;
  int64_t cluster_count;     /* the requested k, quoted in the error for an empty input */
  int thread_count;          /* 0 for all cores */
  bool is_rereadable;        /* for write_labelled_table: a pipe is copied to a temporary file */
  bool is_out_of_core;       /* keep large inputs on disk, whatever their type */
  table_partition partition; /* only for table_load, and not for a matrix or a graph */
} table_options;

/* Returns whether a row with a missing value is kept, with NaN until any mean replaces it. */
static inline bool should_keep_missing(const table_options *options) {
  return options->missing == MISSING_MEAN ||
         (options->missing == MISSING_DEFAULT &&
          (options->is_mixed || options->required_encoding.means));
}

/* Returns whether the table may need an encoding, which depends on all of its rows. */
static inline bool may_need_encoding(const table_options *options) {
  return options->is_mixed || options->categorical || options->required_encoding.dictionaries ||
         should_keep_missing(options);
}

#endif
