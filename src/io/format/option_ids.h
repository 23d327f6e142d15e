/* Options that error messages and notes refer to.
 *
 * A message carries an option as the placeholder {option:ID}. The caller replaces each placeholder
 * with its own spelling, such as a command-line flag or a keyword argument. */
#ifndef CENTRIK_IO_FORMAT_OPTION_IDS_H
#define CENTRIK_IO_FORMAT_OPTION_IDS_H

#include "base/error.h"

#define IO_OPTION_PREFIX "{option:"
#define IO_OPTION(id) IO_OPTION_PREFIX #id "}"

#define IO_OPTION_ARRAY IO_OPTION(array)
#define IO_OPTION_CATEGORICAL IO_OPTION(categorical)
#define IO_OPTION_CENTER_COLUMN IO_OPTION(center_column)
#define IO_OPTION_CLUSTER_COLUMN IO_OPTION(cluster_column)
#define IO_OPTION_COLUMNS IO_OPTION(columns)
#define IO_OPTION_DECIMAL IO_OPTION(decimal)
#define IO_OPTION_DELIMITER IO_OPTION(delimiter)
#define IO_OPTION_DEMAND IO_OPTION(demand)
#define IO_OPTION_DISTANCE_COLUMN IO_OPTION(distance_column)
#define IO_OPTION_EXCLUDE IO_OPTION(exclude)
#define IO_OPTION_GROUP_BY IO_OPTION(group_by)
#define IO_OPTION_HEADER IO_OPTION(header)
#define IO_OPTION_HEADER_LINES IO_OPTION(header_lines)
#define IO_OPTION_ID IO_OPTION(id)
#define IO_OPTION_MISSING IO_OPTION(missing)
#define IO_OPTION_MODEL IO_OPTION(model)
#define IO_OPTION_OUTPUT IO_OPTION(output)
#define IO_OPTION_QUOTES IO_OPTION(quotes)
#define IO_OPTION_SKIP_LINES IO_OPTION(skip_lines)
#define IO_OPTION_TOTALS IO_OPTION(totals)
#define IO_OPTION_WEIGHTS IO_OPTION(weights)

/* The id skip_lines is spelled as `prefix`, "skip", `word_separator`, "lines". */
typedef struct option_spelling {
  const char *prefix;
  char word_separator;
} option_spelling;

/* Copies `message` to `output` with each placeholder replaced. The copy is truncated to
 * `output_size` bytes, including its NUL; output_size must be at least 1. */
void spell_option_ids(const char *message, option_spelling spelling, char *output,
                      size_t output_size);

#endif
