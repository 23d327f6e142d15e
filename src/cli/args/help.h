/* The text of --help. */
#ifndef CENTRIK_CLI_ARGS_HELP_H
#define CENTRIK_CLI_ARGS_HELP_H

#include "cli/commands/commands.h"

#define HELP_PURPOSE "k-means, k-medoids and k-center clustering on any OpenCL device"

#define HELP_INPUT                                                                                 \
  "INPUT is a text table such as CSV; Parquet; .npy, .npz or .safetensors; .fvecs, .ivecs, "       \
  ".bvecs, .fbin, .u8bin or .i8bin; or PLY, ARFF, TSPLIB or word2vec text. Any may be compressed " \
  "with gzip or zstd. Several files are "                                                          \
  "taken as one table, and - is standard input. An output named - goes to standard output. Rows, " \
  "columns and labels count from 0."

/* Prints the help of `command` to stdout, or the list of commands if it is NULL. */
void help_print(const command *command);

#endif
