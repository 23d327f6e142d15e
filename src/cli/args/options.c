#include "cli/args/options.h"

#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

#define STORE(as, member) .kind = OPTION_##as, .field_offset = offsetof(arguments, member)

const option option_table[] = {
    {"-k", "K", FOR_CLUSTERING, STORE(RANGE, options),
     "the number of clusters, or a range such as 2:10 in which the best silhouette wins",
     .section = "The problem", .alias = "--clusters", .is_required = true},
    {"--radius", "R", FOR_KCENTER, STORE(NUMBER, options.radius),
     "in place of -k: as many centers as it takes to cover every row within R", .replaces = "-k"},
    {"--from-labels", "FILE", FOR_SCORE, STORE(INPUT, from_labels),
     "a label for each row: .npy, one a line, or a table with a cluster column",
     .is_required = true},
    {"--model", "FILE", FOR_SCORE, STORE(INPUT, from_model),
     "take the metric, columns and scaling from this model"},
    {"--metric", "NAME", FOR_COLUMN_SELECTION, STORE(CHOICE, options.metric),
     "the distance; by default euclidean, or haversine for only a latitude and a longitude",
     .choice = CENTRIK_CHOICE_METRIC, .is_set_by_model = true},
    {"--weights", "COLUMN|FILE", FOR_TABLES, STORE(TEXT_OR_FILE, weights),
     "how much each row counts; a row of weight 0 costs nothing"},
    {"--keep", "ROWS", FOR_ROW_CENTERS, STORE(ROWS, keep),
     "centers that never move, and count in k: a comma list, or @FILE"},
    {"--candidates", "ROWS", FOR_ROW_CENTERS, STORE(ROWS, candidates),
     "the only other rows that may become centers"},
    {"--min-size", "N", FOR_KMEANS | FOR_KMEDOIDS, STORE(NUMBER, options.min_size),
     "every cluster has at least N rows, or with --demand that much demand"},
    {"--max-size", "N", FOR_KMEANS | FOR_KMEDOIDS, STORE(NUMBER, options.max_size),
     "every cluster has at most N rows; with --demand, N is its capacity", .min_value = 1},
    {"--balanced", NULL, FOR_KMEANS | FOR_KMEDOIDS, STORE(FLAG, options.balanced),
     "the clusters' sizes differ by at most one row"},
    {"--demand", "COLUMN|FILE", FOR_KMEDOIDS, STORE(TEXT_OR_FILE, demand),
     "what each row adds to its cluster's size; it does not weight the cost"},
    {"--sites", "FILE", FOR_ROW_CENTERS, STORE(INPUT, sites),
     "choose the centers from this table, not from the rows; ROWS then name its rows"},
    {"--outliers", "N|P%", FOR_CLUSTERING, STORE(COUNT_OR_PERCENT, options.outlier_count),
     "this many rows cost nothing, and get the label -1"},
    {"--directed", NULL, FOR_ROW_CENTERS | FOR_SCORE, STORE(FLAG, options.directed),
     "a graph's edges are one-way; a row's cost is the path from its center to it",
     .is_set_by_model = true},
    {"--group-by", "COLUMN", FOR_CLUSTERING, STORE(TEXT, group_by),
     "cluster the rows of each value of this column separately; labels count from 0 in each group"},

    {"--algorithm", "NAME", FOR_CLUSTERING, STORE(CHOICE, options.algorithm), "the method",
     .section = "The search", .choice = CENTRIK_CHOICE_ALGORITHM},
    {"--effort", "LEVEL", FOR_CLUSTERING, STORE(CHOICE, options.effort),
     "how hard to look for the best result", .choice = CENTRIK_CHOICE_EFFORT},
    {"--init", "NAME|FILE", FOR_KMEANS, STORE(CHOICE_OR_FILE, init),
     "the initialization: a file of centers, or a method", .choice = CENTRIK_CHOICE_INIT},
    {"--init", "NAME", FOR_ROW_CENTERS, STORE(CHOICE, options.init), "the initialization method",
     .choice = CENTRIK_CHOICE_INIT},
    {"--init-rows", "ROWS", FOR_CLUSTERING, STORE(ROWS, init_rows),
     "start from these rows: a comma list, or @FILE", .replaces = "--init"},
    {"--seed", "N", FOR_CLUSTERING | FOR_SCORE, STORE(COUNT, options.seed),
     "the random seed; 0 by default"},
    {"--restarts", "N", FOR_CLUSTERING, STORE(COUNT, options.restarts), "keep the best of N runs",
     .min_value = 1},
    {"--max-iter", "N", FOR_CLUSTERING, STORE(COUNT, options.max_iterations),
     "the maximum iterations of each local search, or mini-batch epochs; 300 by default"},
    {"--tol", "T", FOR_KMEANS, STORE(NUMBER, options.tolerance),
     "stop when the centers' squared moves add up to at most T times the columns' mean variance; "
     "0 runs until no row moves"},
    {"--sample", "N", FOR_KMEANS | FOR_KMEDOIDS, STORE(COUNT, options.sample),
     "search on N sampled rows, then label all", .min_value = 1},
    {"--centers-only", NULL, FOR_KMEANS, STORE(FLAG, options.centers_only),
     "skip the last labelling; there are no labels, sizes or objective"},
    {"--checkpoint", "FILE", FOR_CLUSTERING, STORE(CHECKPOINT, options.checkpoint),
     "save progress in this file, and resume from it"},
    {"--sample", "N", FOR_SCORE, STORE(COUNT, options.sample),
     "the maximum rows in the silhouettes; 100000 by default", .min_value = 2},

    {"--columns", "LIST", FOR_COLUMN_SELECTION, STORE(TEXT, columns),
     "use only these columns, by name, number or range such as 2-5", .section = "The table",
     .is_set_by_model = true},
    {"--exclude", "LIST", FOR_COLUMN_SELECTION, STORE(TEXT, exclude), "leave these columns out",
     .is_set_by_model = true},
    {"--categorical", "LIST", FOR_COLUMN_SELECTION, STORE(TEXT, categorical),
     "these columns are categories: one-hot encoded, or under gower added to the text columns",
     .is_set_by_model = true},
    {"--array", "NAME", FOR_TABLES, STORE(TEXT, array),
     "the array to read from a .npz or .safetensors file that has several"},
    {"--terms", "FILE", FOR_TABLES, STORE(INPUT, terms),
     "for the summary: a name for each column of sparse input, one per line"},
    {"--id", "COLUMN", FOR_TABLES, STORE(TEXT, id),
     "the column that names rows; ROWS are then ids"},
    {"--standardize", NULL, FOR_COLUMN_SELECTION, STORE(FLAG, options.standardize),
     "scale every column to mean 0 and deviation 1", .is_set_by_model = true},
    {"--header", "yes|no", FOR_TABLES, STORE(WORD, header),
     "whether the first line names the columns; detected by default"},
    {"--header-lines", "N", FOR_TABLES, STORE(COUNT, header_lines),
     "the header has N lines, of which the first names the columns", .min_value = 1},
    {"--delimiter", "C", FOR_TABLES, STORE(TEXT, delimiter),
     "the character between fields, or tab; detected by default"},
    {"--decimal", "C", FOR_TABLES, STORE(TEXT, decimal),
     "the decimal separator, a point or a comma; detected by default"},
    {"--quotes", "yes|no", FOR_TABLES, STORE(WORD, quotes),
     "whether double quotes enclose fields; detected by default"},
    {"--totals", "error|keep", FOR_TABLES, STORE(WORD, totals),
     "what to do with a row that sums the other rows; an error by default"},
    {"--skip-lines", "N", FOR_TABLES, STORE(COUNT, skip_lines), "ignore the first N lines"},
    {"--missing", "error|skip|mean", FOR_TABLES, STORE(WORD, missing),
     "what to do with a row that lacks a value; by default, skip up to 10% of the rows, but keep "
     "them under gower"},

    {"--labels", "FILE", FOR_LABELLING, STORE(OUTPUT, labels),
     "each row's cluster, or -1 if it is skipped or an outlier: .npy, else one a line",
     .section = "Output"},
    {"--distances", "FILE", FOR_LABELLING, STORE(OUTPUT, distances),
     "each row's distance to its center: .npy, else one a line"},
    {"--top", "N", FOR_PREDICT, STORE(COUNT, options.neighbor_count),
     "write each row's N nearest centers to --labels and --distances, nearest first",
     .min_value = 1},
    {"--centers", "FILE", FOR_CLUSTERING, STORE(OUTPUT, centers),
     "the centers, in the input's units: .npy, .fvecs, .fbin, else CSV"},
    {"--center-rows", "FILE", FOR_ROW_CENTERS, STORE(OUTPUT, center_rows),
     "the row number or id of each center: .npy, else one a line"},
    {"--output", "FILE", FOR_LABELLING, STORE(OUTPUT, output),
     "the input table with a cluster column added: .parquet, else CSV", .alias = "-o"},
    {"--cluster-column", "NAME", FOR_LABELLING, STORE(TEXT, cluster_column),
     "the name of that column; cluster by default"},
    {"--distance-column", "NAME", FOR_LABELLING, STORE(TEXT, distance_column),
     "also add a column with each row's distance to its center"},
    {"--center-column", "NAME", FOR_ROW_CENTERS | FOR_PREDICT, STORE(TEXT, center_column),
     "also add a column with the id or row number of each row's center"},
    {"--model", "FILE", FOR_CLUSTERING, STORE(OUTPUT, model), "a model for centrik predict"},
    {"--plot", "FILE", FOR_LABELLING, STORE(OUTPUT, plot),
     "a plot of the clusters: .png, .svg or .pdf"},
    {"--plot", "FILE", FOR_BENCH, STORE(OUTPUT, plot), "a plot of the table: .png, .svg or .pdf"},
    {"--tune", NULL, FOR_BENCH, STORE(FLAG, tune),
     "find the fastest tile size for each device, and save it in the settings file"},
    {"--quick", NULL, FOR_DIAGNOSTICS, STORE(FLAG, quick),
     "small jobs, with a CPU's kernels left unoptimized"},
    {"--json", NULL, FOR_ALL, STORE(FLAG, json), "print one JSON object in place of the summary"},
    {"--quiet", NULL, FOR_TABLES | FOR_BENCH, STORE(FLAG, quiet),
     "no summary, notes or progress; warnings still show", .alias = "-q"},
    {"--verbose", NULL, FOR_TABLES, STORE(FLAG, verbose),
     "list every cluster and column name, and report stages and times", .alias = "-v"},

    {"--device", "SPEC", FOR_COMPUTING, STORE(SETTING, device),
     "auto, gpu, cpu, all, an index, part of a name, or a comma list", .section = "The device"},
    {"--kernels", "auto|cpu|gpu", FOR_COMPUTING, STORE(SETTING, kernels),
     "force a kernel variant on any device"},
    {"--threads", "N", FOR_COMPUTING, STORE(SETTING, threads), "CPU threads; all by default"},
    {"--memory-limit", "SIZE", FOR_TABLES, STORE(SETTING, memory_limit),
     "the maximum memory to use on each device, such as 512M"},

    {"--help", NULL, FOR_ALL, STORE(FLAG, help), "show the command's options and examples",
     .section = "Help", .alias = "-h"},
    {"--version", NULL, FOR_ALL, STORE(FLAG, version), "show the version"},
    {0}};

const int option_count = COUNT_OF(option_table) - 1;

static const option *find_option_for_commands(unsigned commands, const char *name) {
  for (const option *option = option_table; option->name; option++) {
    if (!(option->commands & commands)) continue;
    if (strcmp(option->name, name) == 0) return option;
    if (option->alias && strcmp(option->alias, name) == 0) return option;
  }
  return NULL;
}

const option *find_option(const char *name) {
  return find_option_for_commands(FOR_ALL, name);
}

const option *find_command_option(const command *command, const char *name) {
  return find_option_for_commands(command->bit, name);
}

const char *option_get_text(const option *option, const arguments *arguments) {
  return *(const char *const *)((const char *)arguments + option->field_offset);
}

static void append_word(word_list *list, const char *separator, const char *word, size_t length) {
  size_t used = strlen(list->text);
  snprintf(list->text + used, sizeof list->text - used, "%s%.*s", used ? separator : "",
           (int)length, word);
}

word_list option_list_words(const command *command, const option *option, const char *separator) {
  word_list list = {""};
  const char *words = option->placeholder;
  if (option->kind == OPTION_CHOICE || option->kind == OPTION_CHOICE_OR_FILE) {
    for (int value = 0; centrik_choice_name(option->choice, value); value++) {
      if (command->fit && !centrik_choice_is_supported(command->name, option->choice, value))
        continue;
      const char *name = centrik_choice_name(option->choice, value);
      append_word(&list, separator, name, strlen(name));
    }
  } else if (words && strchr(words, '|') && option->kind != OPTION_TEXT_OR_FILE &&
             option->kind != OPTION_COUNT_OR_PERCENT) {
    for (const char *word = words; *word; word += strspn(word, "|")) {
      size_t length = strcspn(word, "|");
      append_word(&list, separator, word, length);
      word += length;
    }
  }
  return list;
}
