/* Parses a command line with the tables of commands and options. */
#ifndef CENTRIK_CLI_ARGS_PARSER_H
#define CENTRIK_CLI_ARGS_PARSER_H

#include "base/arena.h"
#include "cli/args/arguments.h"

/* Fills `arguments`, whose strings point into argv. A usage error is CENTRIK_ERROR_ARGUMENT;
 * arguments->command is set even then, once it has been recognized. */
centrik_status arguments_parse(arena *arena, int argc, char **argv, arguments *arguments);

/* Parses all of `text` as a non-negative integer, and returns whether that succeeded. */
bool parse_count(const char *text, int64_t *count);

#endif
