/* The layout of one input file: the result of opening it, and constant afterwards. */
#ifndef CENTRIK_IO_FORMAT_SCHEMA_H
#define CENTRIK_IO_FORMAT_SCHEMA_H

#include "base/arena.h"

typedef enum column_type {
  COLUMN_REAL,
  COLUMN_INTEGER, /* declared by the file; a numeric column of delimited text is COLUMN_REAL */
  COLUMN_TEXT,
  COLUMN_EMPTY /* only missing values in the sample */
} column_type;

/* What a column appears to contain. Column selection reads these bits and never tests a name. */
enum {
  TRAIT_INDEX = 1,      /* row numbers, as pandas and R write them */
  TRAIT_IDENTIFIER = 2, /* an index, or any other id */
  TRAIT_LABEL = 4,
  TRAIT_LATITUDE = 8,
  TRAIT_LONGITUDE = 16,
  TRAIT_BOOLEAN = 32 /* a COLUMN_TEXT of delimited text with only true and false */
};

/* Whether `"` encloses fields. With QUOTES_DETECT it does, but a quoted field that contains
 * entire rows is an error. */
typedef enum quote_rule { QUOTES_DETECT, QUOTES_YES, QUOTES_NO } quote_rule;

typedef struct dialect {
  char delimiter; /* a space matches any run of spaces and tabs */
  char newline;   /* '\n', before which a '\r' is ignored; or '\r' */
  char decimal_separator;
  uint8_t quotes; /* a quote_rule */
} dialect;

/* What one file has established about the dialect, for other files with the same delimiter. */
typedef struct known_dialect {
  char delimiter;         /* 0 if there is no such file */
  char decimal_separator; /* 0 if neither a field nor an option determined it */
} known_dialect;

/* Returns false for a letter, a digit, a quote, a line break, or other part of a number. */
bool is_valid_delimiter(char delimiter);

/* The part of a schema that is specific to delimited text. */
typedef struct text_layout {
  dialect dialect;
  known_dialect known_dialect;
  bool has_bom;
  const char *header; /* the original bytes, up to the end of the last field; or NULL */
  size_t header_size;
  int64_t data_line;           /* the line number of the first row, from 1 */
  int64_t declared_row_count;  /* n of a first line `n d`, or -1 */
  int64_t suspected_row_count; /* the same, if that line was too ambiguous to skip; or -1 */
} text_layout;

typedef struct table_schema {
  int64_t column_count;
  bool has_header;
  const char **names;        /* without a header, "0", "1" and so on */
  column_type *types;        /* one per column */
  uint8_t *traits;           /* TRAIT_ bits, per column */
  centrik_type value_type;   /* the minimum precision in which the values are loaded */
  centrik_type element_type; /* if it is compact, the type that all values are stored in */
  /* NULL, or an element_type for each column. The reader then derives the two types above from the
   * columns that it selects. */
  centrik_type *element_types;
  bool is_text;
  text_layout text; /* valid if is_text */
} table_schema;

/* Sets the columns of a schema: all are COLUMN_REAL, with the traits that their names indicate.
 * `names` is NULL for a file without a header; otherwise it must live as long as `arena`. */
centrik_status schema_init_columns(arena *arena, int64_t column_count, const char **names,
                                   table_schema *schema);

/* Returns the precision in which a value of `column` is written as text. */
centrik_type schema_get_precision(const table_schema *schema, int64_t column);

/* If the schema has element_types, sets value_type and element_type from the columns whose role is
 * that of a value. */
void schema_resolve_types(table_schema *schema, const int64_t *roles);

#endif
