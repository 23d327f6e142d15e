/* How the selected columns of a table become the columns of the matrix that is clustered. */
#ifndef CENTRIK_IO_FORMAT_ENCODING_H
#define CENTRIK_IO_FORMAT_ENCODING_H

#include "centrik_model.h"

/* Zero is the identity. */
typedef struct encoding {
  const centrik_dictionary *dictionaries; /* one per selected column; NULL if all are numeric */
  bool is_one_hot;                        /* otherwise a category is its index in the dictionary */
  const double *means; /* per encoded column: replaces a missing value, unless NaN; or NULL */
} encoding;

/* Returns NULL for a numeric column. */
static inline const centrik_dictionary *encoding_get_dictionary(const encoding *encoding,
                                                                int64_t column) {
  return encoding->dictionaries && encoding->dictionaries[column].names
             ? &encoding->dictionaries[column]
             : NULL;
}

/* Returns the number of encoded columns that selected column `column` becomes. */
static inline int64_t encoding_get_width(const encoding *encoding, int64_t column) {
  const centrik_dictionary *dictionary = encoding_get_dictionary(encoding, column);
  return dictionary && encoding->is_one_hot ? dictionary->count : 1;
}

/* Returns the number of encoded columns that the first column_count selected columns become. */
int64_t encoding_count_columns(const encoding *encoding, int64_t column_count);

/* Returns the category that the encoded `values` of a categorical column stand for: if they are
 * one-hot, that of the largest. Returns NULL for a missing or unknown category. */
const char *encoding_decode_category(const encoding *encoding, int64_t column,
                                     const double *values);

#endif
