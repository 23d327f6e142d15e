#include "cli/args/help.h"

#include "cli/args/options.h"

#include <stdio.h>
#include <string.h>

#define LINE_WIDTH 80
#define OPTION_WIDTH 26
#define COMMAND_WIDTH 12

/* Prints `text` from column `used` on, wrapped at LINE_WIDTH, with continuation lines indented
 * by `indent`. */
static void print_wrapped(int used, int indent, const char *text) {
  for (bool first = true; *text; first = false) {
    int length = (int)strcspn(text, " ");
    if (!first && used + 1 + length > LINE_WIDTH) {
      putchar('\n');
      used = 0;
    }
    int gap = used < indent ? indent - used : used > 0;
    used += printf("%*s%.*s", gap, "", length, text);
    text += length;
    text += strspn(text, " ");
  }
  putchar('\n');
}

static void print_overview(void) {
  printf("centrik: " HELP_PURPOSE "\n\nUsage: centrik COMMAND [options]\n\nCommands:\n");
  for (const command *command = commands; command->name; command++) {
    print_wrapped(printf("  %s", command->name), COMMAND_WIDTH, command->purpose);
  }
  printf("\nFor example:\n  centrik %s %s\n", commands[0].name, commands[0].examples[0].arguments);
  printf("\n`centrik COMMAND --help` shows a command's options, with examples.\n");
}

static void print_option(const command *command, const option *option) {
  int used = printf("  %s", option->name);
  if (option->alias) used += printf(", %s", option->alias);
  if (option->placeholder) used += printf(" %s", option->placeholder);
  print_wrapped(used, OPTION_WIDTH, option->help);
  if (option->kind == OPTION_CHOICE || option->kind == OPTION_CHOICE_OR_FILE) {
    print_wrapped(printf("%*sone of:", OPTION_WIDTH, ""), OPTION_WIDTH,
                  option_list_words(command, option, ", ").text);
  }
}

static void print_options(const command *command) {
  const char *heading = NULL;
  for (const option *option = option_table; option->name; option++) {
    if (option->section) heading = option->section;
    if (!(option->commands & command->bit)) continue;
    if (heading) printf("\n%s:\n", heading);
    heading = NULL;
    print_option(command, option);
  }
}

static void print_examples(const command *command) {
  printf("\nExamples:\n");
  for (const example *example = command->examples; example->purpose; example++) {
    printf("  # %s\n  centrik %s%s%s\n", example->purpose, command->name,
           *example->arguments ? " " : "", example->arguments);
  }
}

void help_print(const command *command) {
  if (!command) {
    print_overview();
    return;
  }
  printf("Usage: centrik %s %s%s[options]\n\n%s.\n", command->name, command->usage,
         *command->usage ? " " : "", command->purpose);
  if (command->bit & FOR_TABLES) {
    putchar('\n');
    print_wrapped(0, 0, HELP_INPUT);
  }
  print_options(command);
  print_examples(command);
}
