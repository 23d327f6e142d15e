#include "io/table/columns/column_list.h"

#include "base/numbers.h"
#include "io/file/number.h"
#include "io/table/columns/name_set.h"

#include <stdio.h>
#include <string.h>

#define MAX_LISTED_NAMES 12

centrik_status reject_unknown_column(const read_context *context, const source *source,
                                     const char *option, const char *name) {
  if (!source->schema.has_header) {
    return FAIL_OPTION(context,
                       "%s: %s has no column '%s'; it has no header, so its "
                       "columns are 0 to %lld",
                       option, source->file.name, name, (long long)source->schema.column_count - 1);
  }
  const char *list = source->schema.names[0];
  for (int64_t column = 1;
       list && column < min_int64(source->schema.column_count, MAX_LISTED_NAMES); column++) {
    list = arena_format(context->arena, "%s, %s", list, source->schema.names[column]);
  }
  if (!list) return CENTRIK_ERROR_MEMORY;
  return FAIL_OPTION(context, "%s: %s has no column '%s'; it has %s%s", option, source->file.name,
                     name, list, source->schema.column_count > MAX_LISTED_NAMES ? ", ..." : "");
}

int64_t find_column(const source *source, const char *name) {
  int64_t found = NO_COLUMN;
  for (int64_t column = 0; source->schema.has_header && column < source->schema.column_count;
       column++) {
    if (strcmp(source->schema.names[column], name) == 0)
      found = found == NO_COLUMN ? column : NAME_REPEATED;
  }
  int64_t number = 0;
  bool is_valid_number =
      parse_integer(name, &number) && number >= 0 && number < source->schema.column_count;
  return found == NO_COLUMN && is_valid_number ? number : found;
}

centrik_status require_column(const read_context *context, const source *source, const char *option,
                              const char *name, int64_t *column) {
  *column = find_column(source, name);
  if (*column == NAME_REPEATED) {
    return FAIL_OPTION(context, "%s: %s has several columns named '%s'; give a number", option,
                       source->file.name, name);
  }
  return *column >= 0 ? CENTRIK_OK : reject_unknown_column(context, source, option, name);
}

static bool find_range(const source *source, char *item, int64_t range[2]) {
  char *dash = strchr(item, '-');
  if (!dash || find_column(source, item) != NO_COLUMN) return false;
  *dash = '\0';
  bool is_range = parse_integer(item, &range[0]) && parse_integer(dash + 1, &range[1]);
  *dash = '-';
  return is_range && range[0] <= range[1] && range[1] < source->schema.column_count;
}

/* Finds the columns NAME[0], NAME[1] and so on, into which a format expands the list `name`. */
static bool find_list(const source *source, const char *name, int64_t range[2]) {
  if (find_column(source, name) != NO_COLUMN) return false;
  size_t length = strlen(name);
  int64_t count = 0;
  for (int64_t column = 0; column < source->schema.column_count; column++) {
    char suffix[NUMBER_TEXT_SIZE];
    if (strncmp(source->schema.names[column], name, length) != 0) continue;
    (void)snprintf(suffix, sizeof suffix, "[%lld]", (long long)count);
    if (strcmp(source->schema.names[column] + length, suffix) != 0) continue;
    if (count > 0 && column != range[1] + 1) return false;
    range[0] = column - count++;
    range[1] = column;
  }
  return count > 0;
}

/* Splits the next item off *list in place. A name that contains commas is one item if it is the
 * entire remainder. */
static char *split_next_item(const source *source, char **list) {
  char *item = *list;
  char *comma = find_column(source, item) == NO_COLUMN ? strchr(item, ',') : NULL;
  *list = comma ? comma + 1 : NULL;
  char *end = comma ? comma : item + strlen(item);
  while (end > item && end[-1] == ' ') end--;
  *end = '\0';
  return item + strspn(item, " ");
}

centrik_status visit_columns(const read_context *context, const source *source, const char *option,
                             const char *list, column_visitor *visit, void *user) {
  char *rest = arena_format(context->arena, "%s", list);
  if (!rest) return CENTRIK_ERROR_MEMORY;
  while (rest) {
    char *item = split_next_item(source, &rest);
    int64_t range[2];
    if (!find_range(source, item, range) && !find_list(source, item, range)) {
      TRY(require_column(context, source, option, item, &range[0]));
      range[1] = range[0];
    }
    for (int64_t column = range[0]; column <= range[1]; column++) TRY(visit(user, column));
  }
  return CENTRIK_OK;
}
