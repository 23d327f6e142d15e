/* A command line, parsed. */
#ifndef CENTRIK_CLI_ARGS_ARGUMENTS_H
#define CENTRIK_CLI_ARGS_ARGUMENTS_H

#include "cli/commands/commands.h"
#include "io/format/table_options.h"
#include "io/write/added_columns.h"

/* An option that was not given leaves its field zero, or at the library's default. */
typedef struct arguments {
  const command *command; /* NULL for a bare --help or --version */
  const char **operands;
  int operand_count;

  centrik_options options;
  bool has_metric; /* --metric was given */
  const char *demand;
  const char *weights, *init, *init_rows, *keep, *candidates, *from_labels, *from_model;
  const char *sites;

  const char *array, *columns, *exclude, *categorical, *id, *delimiter, *decimal;
  const char *group_by, *terms;
  header_rule header;
  quote_rule quotes;
  totals_rule totals;
  missing_rule missing;
  int64_t header_lines;
  int64_t skip_lines; /* -1 if not given */

  const char *labels, *distances, *center_rows, *centers, *output, *cluster_column, *model, *plot;
  const char *distance_column, *center_column;
  bool json, quick, tune, quiet, verbose, help, version;

  const char *device, *kernels, *threads, *memory_limit;
} arguments;

static inline bool should_print_summary(const arguments *arguments) {
  return !arguments->json && !arguments->quiet;
}

/* Returns the names of the columns that --output adds, without their values. */
static inline added_columns get_added_columns(const arguments *arguments) {
  return (added_columns){
      .names = {arguments->cluster_column ? arguments->cluster_column : "cluster",
                arguments->distance_column, arguments->center_column}};
}

#endif
