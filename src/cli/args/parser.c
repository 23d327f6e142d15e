#include "cli/args/parser.h"

#include "base/numbers.h"
#include "cli/args/options.h"
#include "cli/args/suggestion.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FAIL_USAGE(parser, ...)                                                                    \
  FAIL((parser)->arena->error_state, CENTRIK_ERROR_ARGUMENT, __VA_ARGS__)

_Static_assert(sizeof(centrik_metric) == sizeof(int), "choices are stored through int");

typedef struct parser {
  arena *arena;
  char **next; /* ends with NULL */
  arguments *arguments;
  bool *is_given; /* for each row of the option table */
} parser;

bool parse_count(const char *text, int64_t *count) {
  char *end = NULL;
  errno = 0;
  *count = strtoll(text, &end, 10);
  return isdigit((unsigned char)text[0]) && *end == '\0' && errno == 0;
}

static centrik_status store_count(parser *parser, const option *option, const char *text,
                                  int64_t *count) {
  if (parse_count(text, count) && *count >= option->min_value) return CENTRIK_OK;
  return FAIL_USAGE(parser, "%s takes an integer >= %" PRId64 ", not '%s'", option->name,
                    option->min_value, text);
}

static centrik_status store_number(parser *parser, const option *option, const char *text,
                                   double *number) {
  char *end = NULL;
  *number = strtod(text, &end);
  bool is_in_range = option->min_value > 0 ? *number > 0 : *number >= 0;
  if (*end == '\0' && isfinite(*number) && is_in_range) return CENTRIK_OK;
  return FAIL_USAGE(parser, "%s takes a number %s 0, not '%s'", option->name,
                    option->min_value > 0 ? ">" : ">=", text);
}

static centrik_status store_count_or_percent(parser *parser, const option *option, const char *text,
                                             double *value) {
  int64_t count = 0;
  char *end = NULL;
  double percent = strtod(text, &end);
  bool is_count = parse_count(text, &count);
  *value = is_count ? (double)count : percent / 100;
  if (is_count || (end != text && strcmp(end, "%") == 0 && percent >= 0 && percent < 100))
    return CENTRIK_OK;
  return FAIL_USAGE(parser, "%s takes an integer >= 0 or a percentage under 100%%, not '%s'",
                    option->name, text);
}

static centrik_status store_range(parser *parser, const option *option, const char *text,
                                  centrik_options *options) {
  const char *colon = strchr(text, ':');
  options->last_k = 0;
  if (!colon) return store_count(parser, option, text, &options->k);
  const char *first = arena_format(parser->arena, "%.*s", (int)(colon - text), text);
  if (!first) return CENTRIK_ERROR_MEMORY;
  bool is_range = parse_count(first, &options->k) && parse_count(colon + 1, &options->last_k);
  if (is_range && options->k >= 2 && options->last_k >= options->k) return CENTRIK_OK;
  return FAIL_USAGE(parser, "a range for %s rises from 2 or more, as in 2:10, not '%s'",
                    option->name, text);
}

static centrik_status store_word(parser *parser, const option *option, const char *text,
                                 int *value) {
  const command *command = parser->arguments->command;
  word_list words = option_list_words(command, option, " ");
  suggestion suggestion = {.input = text};
  char *rest = words.text;
  for (int index = 1; rest; index++) {
    const char *word = strsep(&rest, " ");
    *value = option->kind == OPTION_CHOICE ? centrik_choice_value(option->choice, word) : index;
    if (strcmp(word, text) == 0) return CENTRIK_OK;
    suggestion_consider(&suggestion, word);
  }
  return FAIL_USAGE(parser, "%s %s takes one of %s, not '%s'%s", command->name, option->name,
                    option_list_words(command, option, ", ").text, text, suggestion.text);
}

static centrik_status store_value(parser *parser, const option *option, const char *text) {
  void *field = (char *)parser->arguments + option->field_offset;
  switch (option->kind) {
  case OPTION_COUNT:
    return store_count(parser, option, text, field);
  case OPTION_NUMBER:
    return store_number(parser, option, text, field);
  case OPTION_COUNT_OR_PERCENT:
    return store_count_or_percent(parser, option, text, field);
  case OPTION_RANGE:
    return store_range(parser, option, text, field);
  case OPTION_WORD:
  case OPTION_CHOICE:
    return store_word(parser, option, text, field);
  default:
    *(const char **)field = text;
    return CENTRIK_OK;
  }
}

static centrik_status resolve_option(parser *parser, const char *name, const option **found) {
  const command *command = parser->arguments->command;
  *found = find_command_option(command, name);
  if (*found) return CENTRIK_OK;
  if (find_option(name)) return FAIL_USAGE(parser, "%s does not apply to %s", name, command->name);

  suggestion suggestion = {.input = name};
  for (const option *option = option_table; option->name; option++) {
    if (!(option->commands & command->bit)) continue;
    suggestion_consider(&suggestion, option->name);
    if (option->alias) suggestion_consider(&suggestion, option->alias);
  }
  return FAIL_USAGE(parser, "unknown option %s%s", name, suggestion.text);
}

/* Parses the option `word` with its value, as in `--seed 1`, `--seed=1` or `-k3`. */
static centrik_status parse_option(parser *parser, const char *word) {
  bool is_joined = word[1] != '-' && isdigit((unsigned char)word[2]);
  size_t length = is_joined ? 2 : strcspn(word, "=");
  const char *value = word[length] ? word + length + !is_joined : NULL;
  const char *name = arena_format(parser->arena, "%.*s", (int)length, word);
  if (!name) return CENTRIK_ERROR_MEMORY;

  const option *option = NULL;
  TRY(resolve_option(parser, name, &option));
  parser->is_given[option - option_table] = true;
  if (option->kind == OPTION_FLAG) {
    if (value) return FAIL_USAGE(parser, "%s takes no value", name);
    *(bool *)((char *)parser->arguments + option->field_offset) = true;
    return CENTRIK_OK;
  }
  /* Otherwise `--labels --json` would write a file named --json. */
  if (!value && *parser->next && !find_option(*parser->next)) value = *parser->next++;
  if (!value || !*value)
    return FAIL_USAGE(parser, "%s needs a value: %s", name, option->placeholder);
  return store_value(parser, option, value);
}

static centrik_status parse_command_arguments(parser *parser) {
  arguments *arguments = parser->arguments;
  bool is_past_options = false;
  while (*parser->next) {
    const char *word = *parser->next++;
    if (is_past_options || word[0] != '-' || word[1] == '\0') {
      arguments->operands[arguments->operand_count++] = word;
    } else if (strcmp(word, "--") == 0) {
      is_past_options = true;
    } else {
      TRY(parse_option(parser, word));
    }
  }
  return CENTRIK_OK;
}

static centrik_status resolve_command(parser *parser, const char *name) {
  parser->arguments->command = find_command(name);
  if (parser->arguments->command) return CENTRIK_OK;
  if (find_option(name)) return FAIL_USAGE(parser, "the command goes before %s", name);
  suggestion suggestion = {.input = name};
  for (const command *command = commands; command->name; command++) {
    suggestion_consider(&suggestion, command->name);
  }
  return FAIL_USAGE(parser, "unknown command '%s'%s", name, suggestion.text);
}

/* Marks an option as given if its replacement was given, and rejects giving both. */
static centrik_status apply_replacements(parser *parser) {
  for (const option *option = option_table; option->name; option++) {
    if (!option->replaces || !parser->is_given[option - option_table]) continue;
    bool *replaced =
        &parser->is_given[find_command_option(parser->arguments->command, option->replaces) -
                          option_table];
    if (*replaced)
      return FAIL_USAGE(parser, "give either %s or %s", option->replaces, option->name);
    *replaced = true;
  }
  return CENTRIK_OK;
}

/* Rejects the options whose values a model determines. */
static centrik_status reject_model_options(parser *parser) {
  for (const option *option = option_table; option->name; option++) {
    if (!option->is_set_by_model || !parser->is_given[option - option_table]) continue;
    return FAIL_USAGE(parser, "the model decides %s; give only one of them", option->name);
  }
  return CENTRIK_OK;
}

/* Rejects the outputs that need the labels that --centers-only skips. */
static centrik_status reject_label_outputs(parser *parser) {
  for (const option *option = option_table; option->name; option++) {
    bool needs_labels = option->kind == OPTION_OUTPUT && option->commands == FOR_LABELLING;
    if (!needs_labels || !parser->is_given[option - option_table]) continue;
    return FAIL_USAGE(parser, "%s needs labels, which --centers-only skips", option->name);
  }
  return CENTRIK_OK;
}

/* Rejects the options that name rows of the whole table, or describe a single fit. */
static centrik_status reject_single_fit_options(parser *parser) {
  static const char *const names[] = {"--init-rows",  "--keep",  "--candidates", "--sites",
                                      "--checkpoint", "--model", "--plot"};
  for (int i = 0; i < COUNT_OF(names); i++) {
    const option *option = find_command_option(parser->arguments->command, names[i]);
    if (option && parser->is_given[option - option_table])
      return FAIL_USAGE(parser, "--group-by cannot be combined with %s", names[i]);
  }
  return CENTRIK_OK;
}

static centrik_status validate_arguments(parser *parser) {
  const arguments *arguments = parser->arguments;
  const command *command = arguments->command;
  if (arguments->operand_count < command->min_operand_count) {
    return FAIL_USAGE(parser, "a file is missing: centrik %s %s", command->name, command->usage);
  }
  if (arguments->options.centers_only) TRY(reject_label_outputs(parser));
  if (arguments->group_by) TRY(reject_single_fit_options(parser));
  if (arguments->operand_count > 0 && command->min_operand_count == 0) {
    return FAIL_USAGE(parser, "%s does not take '%s'", command->name, arguments->operands[0]);
  }
  TRY(apply_replacements(parser));
  if (arguments->from_model) TRY(reject_model_options(parser));
  for (const option *option = option_table; option->name; option++) {
    bool is_required = option->is_required && (option->commands & command->bit);
    if (is_required && !parser->is_given[option - option_table]) {
      return FAIL_USAGE(parser, "%s needs %s %s, %s", command->name, option->name,
                        option->placeholder, option->help);
    }
  }
  if (arguments->options.k > CENTRIK_MAX_CLUSTERS ||
      arguments->options.last_k > CENTRIK_MAX_CLUSTERS) {
    return FAIL_USAGE(parser, "-k is over the limit of %d", CENTRIK_MAX_CLUSTERS);
  }
  if (arguments->sites && arguments->options.algorithm == CENTRIK_ALGORITHM_STREAM)
    return FAIL_USAGE(parser, "--sites cannot be combined with --algorithm stream");
  if (arguments->output) return CENTRIK_OK;
  if (arguments->cluster_column) return FAIL_USAGE(parser, "--cluster-column needs --output");
  if (arguments->distance_column) return FAIL_USAGE(parser, "--distance-column needs --output");
  if (arguments->center_column) return FAIL_USAGE(parser, "--center-column needs --output");
  return CENTRIK_OK;
}

static bool consume_word(parser *parser, const char *word) {
  bool matches = *parser->next && strcmp(*parser->next, word) == 0;
  parser->next += matches;
  return matches;
}

centrik_status arguments_parse(arena *arena, int argc, char **argv, arguments *arguments) {
  *arguments = (struct arguments){.skip_lines = -1};
  centrik_options_init(&arguments->options);
  parser parser = {.arena = arena, .next = argv + min_int64(argc, 1), .arguments = arguments};
  ALLOCATE(arena, parser.is_given, option_count);
  ALLOCATE(arena, arguments->operands, argc);

  arguments->version = consume_word(&parser, "--version");
  arguments->help = consume_word(&parser, "help") || consume_word(&parser, "--help") ||
                    consume_word(&parser, "-h");
  if (*parser.next) {
    TRY(resolve_command(&parser, *parser.next++));
    TRY(parse_command_arguments(&parser));
  }
  arguments->has_metric = parser.is_given[find_option("--metric") - option_table];
  if (arguments->help || arguments->version) return CENTRIK_OK;
  if (arguments->command) return validate_arguments(&parser);
  return FAIL_USAGE(&parser, "a command is needed, as in: centrik kmeans table.csv -k 3");
}
