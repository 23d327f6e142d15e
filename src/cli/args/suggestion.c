#include "cli/args/suggestion.h"

#include "base/numbers.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define MAX_NAME_LENGTH 40

/* Counts insertions, deletions, substitutions and transpositions of adjacent characters. */
static int compute_edit_distance(const char *a, int a_length, const char *b, int b_length) {
  int edits[MAX_NAME_LENGTH + 1][MAX_NAME_LENGTH + 1] = {{0}};
  for (int i = 0; i <= a_length; i++) edits[i][0] = i;
  for (int j = 0; j <= b_length; j++) edits[0][j] = j;
  for (int i = 1; i <= a_length; i++) {
    for (int j = 1; j <= b_length; j++) {
      int differs = tolower((unsigned char)a[i - 1]) != b[j - 1];
      int64_t best =
          min_int64(edits[i - 1][j - 1] + differs, min_int64(edits[i - 1][j], edits[i][j - 1]) + 1);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        best = min_int64(best, edits[i - 2][j - 2] + 1);
      }
      edits[i][j] = (int)best;
    }
  }
  return edits[a_length][b_length];
}

void suggestion_consider(suggestion *suggestion, const char *name) {
  const char *input = suggestion->input + strspn(suggestion->input, "-");
  const char *candidate = name + strspn(name, "-");
  int input_length = (int)strnlen(input, MAX_NAME_LENGTH);
  int candidate_length = (int)strnlen(candidate, MAX_NAME_LENGTH);

  int edits = compute_edit_distance(input, input_length, candidate, candidate_length);
  int shorter = (int)min_int64(input_length, candidate_length);
  int is_substring = shorter >= 3 && (strstr(candidate, input) || strstr(input, candidate));
  if (edits > (shorter + 1) / 3 && !is_substring) return;
  if (suggestion->text[0] && edits >= suggestion->edit_distance) return;
  suggestion->edit_distance = edits;
  snprintf(suggestion->text, sizeof suggestion->text, "; did you mean %s?", name);
}
