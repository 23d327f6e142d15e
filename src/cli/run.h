/* The entry point that centrik and centrik-mpi share. */
#ifndef CENTRIK_CLI_RUN_H
#define CENTRIK_CLI_RUN_H

#include "cli/session.h"

/* Parses and runs a command line, reports any error on stderr, and returns the exit status. `ranks`
 * is zero for a single process. */
int run_command_line(int argc, char **argv, ranks ranks);

#endif
