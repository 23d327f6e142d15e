/* The output of --json. The pack_ functions return a new reference, or NULL if memory runs out,
 * which print_json reports. */
#ifndef CENTRIK_CLI_REPORT_JSON_H
#define CENTRIK_CLI_REPORT_JSON_H

#include "cli/task/task.h"

#include <jansson.h>

/* Returns a string, with non-ASCII bytes replaced if `text` is not UTF-8; or null if `text` is
 * NULL. */
json_t *pack_text(const char *text);

/* Appends `item` and returns the array; on failure it releases both. */
json_t *append_json(json_t *array, json_t *item);

/* Returns null for a value that is not finite. */
json_t *pack_real_or_null(double value);

json_t *pack_result(const task *task);

/* Prints one line on stdout, and releases `value`. */
centrik_status print_json(session *session, json_t *value);

#endif
