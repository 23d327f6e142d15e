/* The table of options. Parsing, help, suggestions, the man page and completion all read it. */
#ifndef CENTRIK_CLI_ARGS_OPTIONS_H
#define CENTRIK_CLI_ARGS_OPTIONS_H

#include "cli/args/arguments.h"

typedef enum option_kind {
  OPTION_FLAG,             /* bool */
  OPTION_COUNT,            /* int64_t, at least min_value */
  OPTION_RANGE,            /* centrik_options: `k`, and after a colon `last_k` */
  OPTION_NUMBER,           /* double, at least 0; above 0 if min_value is 1 */
  OPTION_COUNT_OR_PERCENT, /* double: an integer, or for P% the fraction P / 100 */
  OPTION_WORD,             /* an enum whose values from 1 are the words in `placeholder` */
  OPTION_CHOICE,           /* an enum of the library, by name */
  OPTION_CHOICE_OR_FILE,   /* text: such a name, or a file to read */
  OPTION_TEXT,             /* text */
  OPTION_TEXT_OR_FILE,     /* text that may name a file to read */
  OPTION_INPUT,            /* text: a file to read */
  OPTION_ROWS,             /* text: a comma list or @FILE */
  OPTION_OUTPUT,           /* text: a file to write */
  OPTION_CHECKPOINT,       /* text: a file that the library reads and replaces */
  OPTION_SETTING           /* text for the context's setting of the same name */
} option_kind;

typedef struct option {
  const char *name;
  const char *placeholder; /* for the value in help; NULL for a flag */
  unsigned commands;
  option_kind kind;
  size_t field_offset; /* of its value in `arguments` */
  const char *help;
  const char *section; /* set on the first option under a heading */
  const char *alias;
  bool is_required;
  const char *replaces; /* an option that this one is an alternative to */
  bool is_set_by_model; /* an input model determines the value */
  int64_t min_value;
  centrik_choice choice;
} option;

/* Ends with a row that has no name. */
extern const option option_table[];
extern const int option_count;

/* Returns the first option with this name or alias, or NULL. */
const option *find_option(const char *name);

/* As find_option, among the options of `command`. */
const option *find_command_option(const command *command, const char *name);

/* Returns the value of an option that is stored as text, or NULL if it was not given. */
const char *option_get_text(const option *option, const arguments *arguments);

typedef struct word_list {
  char text[256];
} word_list;

/* Returns the values that `option` accepts in `command`, joined by `separator`; empty if it has
 * no fixed set. */
word_list option_list_words(const command *command, const option *option, const char *separator);

#endif
