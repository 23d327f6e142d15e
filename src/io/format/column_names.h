/* Heuristics that classify a column by its name. */
#ifndef CENTRIK_IO_FORMAT_COLUMN_NAMES_H
#define CENTRIK_IO_FORMAT_COLUMN_NAMES_H

#include <stdbool.h>

/* Matches the names that pandas and R give to row numbers. */
bool is_index_name(const char *name);

/* Matches an index name, or any other name of an id. */
bool is_identifier_name(const char *name);

/* What a name suggests that only the values can confirm, from the weakest suggestion. */
typedef enum identifier_hint {
  HINT_NONE,
  HINT_SERIAL, /* "Obs" or "storeid", but also "paid" */
  HINT_NUMBER, /* "Sample Number", but also "Reynolds number" */
  HINT_KEY,    /* "customer_no" or "OBJECTID" */
  HINT_POSTAL_CODE,
  HINT_PHONE_NUMBER
} identifier_hint;

identifier_hint get_identifier_hint(const char *name);

bool is_label_name(const char *name);
bool is_latitude_name(const char *name);
bool is_longitude_name(const char *name);

/* The columns of an edge list or of a long table of costs. */
bool is_origin_name(const char *name);
bool is_destination_name(const char *name);
bool is_length_name(const char *name);
bool is_site_name(const char *name);

/* Matches a heading for the row names of a matrix. */
bool is_row_name(const char *name);

#endif
