# R's glasso as a sparsecheck worker: one JSON request a line in, one JSON answer a line out.

if (!all(c("glasso", "jsonlite") %in% .packages(all.available = TRUE))) {
  cat('{"error": "the R package glasso or jsonlite is missing"}\n')
  quit(status = 1)
}

MOST_SWEEPS <- 10000

answer <- function(request) {
  S <- matrix(as.numeric(unlist(request[["S"]])), request[["n"]])
  # thr bounds the mean change in a sweep, over the mean size of the covariances.
  fit <- glasso::glasso(S, request[["tau"]], thr = 1e-10, maxit = MOST_SWEEPS, penalize.diagonal = FALSE)
  # Seventeen digits bring a double back exactly; jsonlite writes at most fifteen.
  rows <- apply(fit$wi, 1, function(row) paste(sprintf("%.17g", row), collapse = ","))
  sprintf('{"precision": [[%s]], "converged": %s}', paste(rows, collapse = "],["), tolower(fit$niter < MOST_SWEEPS))
}

cat(sprintf('{"protocol": 1, "name": "glasso", "version": "%s"}\n', packageVersion("glasso")))
input <- file("stdin", "r")
while ({ flush(stdout()); length(line <- readLines(input, n = 1)) }) {
  failed <- function(e) jsonlite::toJSON(list(error = conditionMessage(e)), auto_unbox = TRUE)
  cat(tryCatch(answer(jsonlite::parse_json(line)), error = failed), "\n", sep = "")
}
