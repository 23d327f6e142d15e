/* "Did you mean ...?" */
#ifndef CENTRIK_CLI_ARGS_SUGGESTION_H
#define CENTRIK_CLI_ARGS_SUGGESTION_H

typedef struct suggestion {
  const char *input;
  int edit_distance;
  char text[96]; /* "; did you mean NAME?", or empty while no name is close */
} suggestion;

/* Suggests `name` if it is similar to suggestion->input, and closer than the current suggestion. */
void suggestion_consider(suggestion *suggestion, const char *name);

#endif
