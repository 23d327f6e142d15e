/* The table of commands. */
#ifndef CENTRIK_CLI_COMMANDS_COMMANDS_H
#define CENTRIK_CLI_COMMANDS_COMMANDS_H

#include "centrik.h"

/* Each command has a bit, so that an option can list the commands that take it. */
enum {
  FOR_KMEANS = 1 << 0,
  FOR_KMEDOIDS = 1 << 1,
  FOR_KCENTER = 1 << 2,
  FOR_PREDICT = 1 << 3,
  FOR_SCORE = 1 << 4,
  FOR_DEVICES = 1 << 5,
  FOR_SELFTEST = 1 << 6,
  FOR_BENCH = 1 << 7,

  FOR_ROW_CENTERS = FOR_KMEDOIDS | FOR_KCENTER,
  FOR_CLUSTERING = FOR_KMEANS | FOR_ROW_CENTERS,
  FOR_COLUMN_SELECTION = FOR_CLUSTERING | FOR_SCORE,
  FOR_LABELLING = FOR_CLUSTERING | FOR_PREDICT,
  FOR_TABLES = FOR_LABELLING | FOR_SCORE,
  FOR_DIAGNOSTICS = FOR_SELFTEST | FOR_BENCH,
  FOR_COMPUTING = FOR_TABLES | FOR_DIAGNOSTICS,
  FOR_ALL = FOR_COMPUTING | FOR_DEVICES
};

typedef struct session session;

typedef centrik_status fit_fn(centrik_context *context, const centrik_matrix *rows,
                              const centrik_options *options, centrik_result **result);

typedef struct example {
  const char *purpose;
  const char *arguments;
} example;

typedef struct command {
  const char *name;
  unsigned bit;
  const char *usage; /* what follows the name */
  int min_operand_count;
  const char *purpose;
  example examples[5]; /* ends at the first empty one */
  centrik_status (*run)(session *session);
  fit_fn *fit; /* for run_clustering */
  centrik_objective objective;
} command;

/* Ends with a row that has no name. */
extern const command commands[];

/* Returns the command with this name, or NULL. */
const command *find_command(const char *name);

/* The values of command.run. Each reads session->arguments and prints its result. */
centrik_status run_clustering(session *session);
centrik_status run_predict(session *session);
centrik_status run_score(session *session);
centrik_status run_devices(session *session);
centrik_status run_selftest(session *session);
centrik_status run_bench(session *session);
centrik_status run_tuning(session *session); /* for run_bench */

#endif
