#include "io/format/encoding.h"

int64_t encoding_count_columns(const encoding *encoding, int64_t column_count) {
  if (!encoding->dictionaries) return column_count;
  int64_t count = 0;
  for (int64_t column = 0; column < column_count; column++)
    count += encoding_get_width(encoding, column);
  return count;
}

const char *encoding_decode_category(const encoding *encoding, int64_t column,
                                     const double *values) {
  const centrik_dictionary *dictionary = &encoding->dictionaries[column];
  if (!encoding->is_one_hot)
    return *values >= 0 && *values < (double)dictionary->count ? dictionary->names[(int64_t)*values]
                                                               : NULL;
  int64_t largest = 0;
  for (int64_t i = 1; i < dictionary->count; i++)
    largest = values[i] > values[largest] ? i : largest;
  return values[largest] > 0 ? dictionary->names[largest] : NULL;
}
