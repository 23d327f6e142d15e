#include "io/format/column_names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool is_one_of(const char *name, const char *const *words) {
  while (*words && strcasecmp(*words, name) != 0) words++;
  return *words != NULL;
}

/* Matches `word` as the last word of `name`: "id" in "order_id" and "CustomerID", but not in
 * "citric acid". */
static bool ends_in_word(const char *name, const char *word) {
  if (strlen(name) < strlen(word)) return false;
  const char *tail = name + strlen(name) - strlen(word);
  if (strcasecmp(tail, word) != 0) return false;
  if (tail == name) return true;
  unsigned char before = (unsigned char)tail[-1];
  return (before < 0x80 && !isalpha(before)) || (!isupper(before) && isupper((unsigned char)*tail));
}

bool is_index_name(const char *name) {
  return !*name || strncmp(name, "Unnamed: ", 9) == 0 || strcasecmp(name, "index") == 0;
}

bool is_label_name(const char *name) {
  return is_one_of(name, (const char *const[]){"class", "label", "cluster", NULL});
}

bool is_identifier_name(const char *name) {
  /* Without a change of case, only a list distinguishes these from "grid" and "ACID". */
  static const char *const compound_names[] = {"caseid", "customerid", "orderid", "productid",
                                               "rowid",  "userid",     NULL};
  return is_index_name(name) || is_one_of(name, compound_names) || ends_in_word(name, "id");
}

static bool ends_in_any_word(const char *name, const char *const *words) {
  while (*words && !ends_in_word(name, *words)) words++;
  return *words != NULL;
}

identifier_hint get_identifier_hint(const char *name) {
  static const char *const phone_words[] = {"phone", "telephone", "tel", "mobile", "fax", NULL};
  static const char *const postal_words[] = {"zip",        "zipcode", "zip5", "postcode",
                                             "postalcode", "plz",     "fips", NULL};
  static const char *const key_words[] = {"no",  "no.", "nr",  "nr.",   "#",   "key",      "code",
                                          "sku", "ean", "upc", "isbn",  "ssn", "objectid", "fid",
                                          "gid", "oid", "uid", "geoid", NULL};
  static const char *const number_words[] = {"number", "num", "nummer", "serial", NULL};
  static const char *const serial_names[] = {"obs",     "row",  "rownames", "row.names", "...1",
                                             "level_0", "case", "sample",   "subject",   NULL};
  if (ends_in_any_word(name, phone_words)) return HINT_PHONE_NUMBER;
  if (ends_in_any_word(name, postal_words)) return HINT_POSTAL_CODE;
  /* A bare NO is also nitric oxide, or a count of votes. */
  if (strcasecmp(name, "no") == 0 || ends_in_any_word(name, number_words)) return HINT_NUMBER;
  if (ends_in_any_word(name, key_words)) return HINT_KEY;
  size_t length = strlen(name);
  bool ends_in_id = length > 2 && strcasecmp(name + length - 2, "id") == 0;
  return ends_in_id || is_one_of(name, serial_names) ? HINT_SERIAL : HINT_NONE;
}

static bool starts_or_ends_in(const char *name, const char *const *words) {
  for (; *words; words++) {
    size_t length = strlen(*words);
    bool starts = strncasecmp(name, *words, length) == 0 && !isalpha((unsigned char)name[length]);
    if (starts || ends_in_word(name, *words)) return true;
  }
  return false;
}

bool is_latitude_name(const char *name) {
  return starts_or_ends_in(name, (const char *const[]){"latitude", "lat", NULL});
}

bool is_longitude_name(const char *name) {
  return starts_or_ends_in(name, (const char *const[]){"longitude", "lon", "lng", "long", NULL});
}

bool is_origin_name(const char *name) {
  return starts_or_ends_in(name, (const char *const[]){"from", "source", "src", "origin", NULL});
}

bool is_destination_name(const char *name) {
  return starts_or_ends_in(
      name, (const char *const[]){"to", "target", "dst", "dest", "destination", NULL});
}

bool is_length_name(const char *name) {
  return starts_or_ends_in(name,
                           (const char *const[]){"length", "weight", "cost", "distance", "dist",
                                                 "time", "km", "miles", "minutes", NULL});
}

bool is_site_name(const char *name) {
  return starts_or_ends_in(name,
                           (const char *const[]){"site", "facility", "depot", "warehouse", NULL});
}

bool is_row_name(const char *name) {
  return is_one_of(name, (const char *const[]){"zone", "taz", "tract", "zip", "node", "origin",
                                               "from", "customer", "client", "row", "name", NULL});
}
