# Time glmnet inside R. The protocol is described in benchmarks/external.py.

suppressMessages(library(glmnet))
glmnet.control(fdev = 0, devmax = 1) # Never cut a path short.

doubles <- function(name) readBin(name, "double", file.size(name) / 8)
integers <- function(name) readBin(name, "integer", file.size(name) / 4)
cpu <- function() sum(proc.time()[1:2])

load_design <- function(n, d, sparse) {
  if (!sparse) return(matrix(doubles("X"), n, d))
  new("dgCMatrix", x = doubles("X"), i = integers("indices"), p = integers("indptr"), Dim = c(n, d))
}

# Write the coefficients, zero where the path failed, and return the seconds a call.
run <- function(X, variant, tol, repeats) {
  y <- doubles("y")
  taus <- doubles("taus")
  began <- cpu()
  for (i in seq_len(repeats)) {
    fit <- glmnet(
      X, y,
      lambda = taus, thresh = tol, type.gaussian = variant, maxit = 1e7, standardize = FALSE, intercept = FALSE
    )
  }
  elapsed <- cpu() - began
  coefs <- matrix(0, ncol(X), length(taus))
  coefs[, seq_len(ncol(fit$beta))] <- as.matrix(fit$beta)
  writeBin(as.vector(coefs), "coefs")
  elapsed / repeats
}

say <- function(number) {
  cat(number, "\n")
  flush(stdout())
}

say(0)
input <- file("stdin", "r")
while (length(line <- readLines(input, n = 1))) {
  words <- strsplit(line, " ")[[1]]
  if (words[1] == "load") {
    X <- load_design(as.integer(words[2]), as.integer(words[3]), words[4] == "1")
    say(0)
  } else {
    say(run(X, words[2], as.numeric(words[3]), as.integer(words[4])))
  }
}
