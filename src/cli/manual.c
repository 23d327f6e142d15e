/* A build-time program that generates the man page and bash completion from the tables of
 * commands and options. */
#include "cli/args/help.h"
#include "cli/args/options.h"

#include <stdio.h>
#include <string.h>

/* A bare hyphen would be typeset as a character that no shell accepts. */
static void write_roff(FILE *file, const char *before, const char *text, const char *after) {
  fputs(before, file);
  for (; *text; text++) {
    if (*text == '-') fputc('\\', file);
    fputc(*text, file);
  }
  fputs(after, file);
}

static void write_option(FILE *file, const option *option) {
  write_roff(file, ".TP\n\\fB", option->name, "\\fR");
  if (option->alias) write_roff(file, ", \\fB", option->alias, "\\fR");
  if (option->placeholder) write_roff(file, " \\fI", option->placeholder, "\\fR");
  write_roff(file, "\n", option->help, "\n");
  bool is_choice = option->kind == OPTION_CHOICE || option->kind == OPTION_CHOICE_OR_FILE;
  const char *prefix = ".br\nFor ";
  for (const command *command = commands; command->name; command++) {
    if (!(option->commands & command->bit)) continue;
    write_roff(file, prefix, command->name, "");
    if (is_choice) write_roff(file, ": ", option_list_words(command, option, ", ").text, "");
    prefix = is_choice ? "\n.br\nFor " : ", ";
  }
  fputc('\n', file);
}

static void write_man_page(FILE *file) {
  fprintf(file, ".TH CENTRIK 1 \"\" \"centrik %s\"\n", centrik_version());
  write_roff(file, ".SH NAME\ncentrik \\- ", HELP_PURPOSE, "\n.SH SYNOPSIS\n");
  for (const command *command = commands; command->name; command++) {
    write_roff(file, ".TP\n\\fBcentrik ", command->name, "\\fR ");
    write_roff(file, "", command->usage, " [options]\n");
    write_roff(file, "", command->purpose, ".\n");
  }
  write_roff(file, ".SH DESCRIPTION\n", HELP_INPUT, "\n.SH OPTIONS\n");
  for (const option *option = option_table; option->name; option++) {
    if (option->section) write_roff(file, ".SS ", option->section, "\n");
    if (option->commands) write_option(file, option);
  }
  fputs(".SH SETTINGS\nThe options under \"The device\" may also come from the environment, as "
        "CENTRIK_DEVICE and its like, or else from $XDG_CONFIG_HOME/centrik/config.ini.\n"
        ".SH EXIT STATUS\n0 done, 2 wrong usage, 1 any other failure, 130 interrupted.\n"
        ".SH EXAMPLES\n",
        file);
  for (const command *command = commands; command->name; command++) {
    for (const example *example = command->examples; example->purpose; example++) {
      write_roff(file, ".TP\n", example->purpose, ":\n");
      write_roff(file, "centrik ", command->name, " ");
      write_roff(file, "", example->arguments, "\n");
    }
  }
}

static void write_value_cases(FILE *file) {
  for (const command *command = commands; command->name; command++) {
    for (const option *option = option_table; option->name; option++) {
      word_list words = option_list_words(command, option, " ");
      if (!(option->commands & command->bit) || !*words.text) continue;
      fprintf(file, "    %s:%s) words='%s' ;;\n", command->name, option->name, words.text);
    }
  }
}

static void write_option_cases(FILE *file) {
  for (const command *command = commands; command->name; command++) {
    fprintf(file, "    %s) words='", command->name);
    for (const option *option = option_table; option->name; option++) {
      if (option->commands & command->bit) fprintf(file, " %s", option->name);
    }
    fputs("' ;;\n", file);
  }
}

/* Where no word matches, bash completes file names. */
static void write_completion(FILE *file) {
  fputs("_centrik() {\n  local words=\n  if ((COMP_CWORD == 1)); then\n    words='", file);
  for (const command *command = commands; command->name; command++) {
    fprintf(file, "%s ", command->name);
  }
  fputs("--help --version'\n  elif [[ $2 == -* ]]; then\n    case ${COMP_WORDS[1]} in\n", file);
  write_option_cases(file);
  fputs("    esac\n  else\n    case ${COMP_WORDS[1]}:$3 in\n", file);
  write_value_cases(file);
  fputs("    esac\n  fi\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
        "complete -o default -F _centrik centrik\n",
        file);
}

static bool write_file(const char *path, void (*write)(FILE *file)) {
  FILE *file = fopen(path, "w");
  if (file) write(file);
  if (file && fclose(file) == 0) return true;
  perror(path);
  return false;
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("usage: centrik_manual MAN_PAGE COMPLETION\n", stderr);
    return 2;
  }
  return write_file(argv[1], write_man_page) && write_file(argv[2], write_completion) ? 0 : 1;
}
