# speed.R FILE: prints depmixS4's seconds for fitting the speed task, without starting R or loading
# the package, and the log-likelihood that it reaches.
suppressMessages(library(depmixS4))
trials <- read.csv(commandArgs(TRUE)[1])
set.seed(1)
seconds <- system.time(invisible(capture.output(
  fitted <- fit(depmix(rt ~ 1, data = trials, nstates = 2, transition = ~Pacc), verbose = FALSE)
)))[["elapsed"]]
cat(sprintf("%.2f s, log-likelihood %.2f\n", seconds, logLik(fitted)))
