# Records what R's cluster::daisy and cluster::pam find under Gower's distance:
#   Rscript gower.R > gower.inc                          for test_gower.c
#   CENTRIK_DATA_DIR=... Rscript gower.R penguins        for tests/cli/test_mixed_tables.py
library(cluster)

# Every third column is a factor. The same generator is in test_gower.c.
generate_table <- function(rows, columns, missing_percent) {
  seed <- rows
  values <- numeric(rows * columns)
  for (i in seq_along(values)) {
    seed <- (seed * 48271) %% 2147483647
    row <- (i - 1) %/% columns
    column <- (i - 1) %% columns
    value <- if (column %% 3 == 2) (row %% 4 + seed %% 3) else seed %% 100000 + 40000 * (row %% 4) * column
    values[i] <- if ((seed %/% 1000) %% 100 < missing_percent) NA else value
  }
  table <- as.data.frame(matrix(values, rows, columns, byrow = TRUE))
  for (j in seq(3, columns, 3)) table[[j]] <- factor(table[[j]])
  table
}

# daisy gives NA to rows with no common column.
compute_distances <- function(table) {
  distances <- as.matrix(daisy(table, metric = "gower"))
  distances[is.na(distances)] <- 1
  distances
}

compute_pam_total <- function(distances, k) {
  sum(apply(distances[, pam(as.dist(distances), k)$id.med], 1, min))
}

print_record <- function(rows, columns, missing_percent, k) {
  distances <- compute_distances(generate_table(rows, columns, missing_percent))
  checksum <- sum(distances * (1 + (7 * (row(distances) - 1) + 3 * (col(distances) - 1)) %% 11))
  cat(sprintf("{%d, %d, %d, %d, %.17g, %.17g},\n", rows, columns, missing_percent, k, checksum,
              compute_pam_total(distances, k)))
}

if (length(commandArgs(TRUE)) > 0) {
  path <- file.path(Sys.getenv("CENTRIK_DATA_DIR"), "real/penguins/penguins.csv")
  distances <- compute_distances(read.csv(path, stringsAsFactors = TRUE))
  cat(sprintf("sum of distances %.17g, pam total at k = 6 %.17g\n", sum(distances),
              compute_pam_total(distances, 6)))
} else {
  cat(sprintf("/* Written by gower.R, with cluster %s. */\n", packageVersion("cluster")))
  print_record(130, 19, 0, 5)
  print_record(301, 11, 10, 4)
  print_record(90, 6, 35, 7)
}
