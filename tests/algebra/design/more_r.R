# Model matrices from R for formulas beyond the main oracle. Base R and splines only.
# Usage: Rscript more_r.R > more_r.json
library(splines)
d <- data.frame(
  y = c(3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8), x = c(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15),
  w = c(2, 7, 1, 8, 2, 8, 1, 9, 3, 5, 4, 6), g = rep(c("low", "Mid", "high"), 4),
  h = rep(c("u", "u", "v", "v"), 3), flag = rep(c(TRUE, FALSE), 6),
  `a b` = c(3, 1, 2, 2, 10, 1, 3, 10, 2, 1, 3, 3), check.names = FALSE)
new <- d[c(1, 2, 7), ]
new$x <- c(0.5, 6.5, 19)

formulas <- c(
  "y ~ g/x", "y ~ x %in% g", "y ~ g:h", "y ~ 0 + g:h + x", "y ~ 0 + x:g + h", "y ~ g*h - 1",
  "y ~ -1 + 1 + x", "y ~ x - 0", "y ~ x + y", "y ~ y:x", "y ~ 1:x", "y ~ x*1", "y ~ 1*x", "y ~ 1",
  "y ~ x + (w - 1)", "y ~ x - (w - 1)", "y ~ -x + w", "y ~ w:x + x", "y ~ (x + w)/h", "y ~ x^2.5",
  "y ~ (x + w + h)^2 - x:w", "y ~ (x + w + h + flag)^3", "y ~ g + g:h:x", "y ~ flag*x",
  "y ~ 0 + flag + g", "log(y) ~ .", "y ~ . - g + I(x^2)", "~ x + w", "y ~ `a b` + I(`a b`^2)",
  "y ~ (x > 2)", "y ~ I(!(x > 2 & w %in% c(2, 3)))", "y ~ I(g == 'low'):x", "y ~ x + offset(w):h",
  "y ~ I(x/2 + 1e5 + .00001 + 1e-3 + 100000.5 + 2.50 + 123456789012)", "y ~ I(-x^2) + I(2^-x)",
  "y ~ factor(`a b`)", "y ~ as.factor(`a b`):x", "y ~ relevel(factor(g), ref = 'Mid')",
  "y ~ factor(g, levels = c('low', 'Mid', 'high'), labels = 1:3)",
  "y ~ log(x, 2) + log10(w) + sqrt(x) + exp(-x) + abs(x - 5) + sin(2*pi*x/7)",
  "y ~ pmax(x - 4, 0) + I((x > 8)*(x - 8)^3) + ifelse(x < 5, x, 5) + round(x/3, 1)",
  "y ~ scale(x)", "y ~ scale(x, scale = FALSE)", "y ~ scale(x, center = FALSE)",
  "y ~ scale(x, center = 6, scale = 2)", "y ~ poly(x, 1)", "y ~ poly(x, 4)", "y ~ poly(log(x), 2):h",
  "y ~ poly(x, w, degree = 3)", "y ~ poly(x, 2)*poly(w, 2)", "y ~ cbind(x, x^2)",
  "y ~ bs(x)", "y ~ bs(x, 5)", "y ~ bs(x, degree = 1)", "y ~ bs(x, knots = c(9, 4), degree = 2)",
  "y ~ 0 + bs(x, df = 6, intercept = TRUE)", "y ~ bs(x, knots = 6, Boundary.knots = c(2, 12))",
  "y ~ bs(x, knots = seq(3, 9, by = 3))", "y ~ bs(x, kn = c(5, 5), deg = 3)",
  "y ~ ns(x)", "y ~ ns(x, 2)", "y ~ ns(x, df = 3)*h", "y ~ ns(x, df = 5, intercept = TRUE)",
  "y ~ ns(x, knots = quantile(w, c(0.2, 0.7)))", "y ~ ns(x, 3, Boundary.knots = c(3, 10))",
  "y ~ cut(w, 3)", "y ~ cut(x, c(-Inf, 4, 8, Inf))", "y ~ cut(x, c(0, 4, 8, 20), right = FALSE)",
  "y ~ 0 + cut(w, c(1, 4, 9), include.lowest = TRUE)", "y ~ cut(1000*x, c(0, 4000, 4001, 20000) - 1)",
  "y ~ cut(x, c(0, 5, 20), labels = c('few', 'many'))",
  "y ~ (x + w)^1", "y ~ x^-1", "y ~ x + 2", "y ~ I(2)", "y ~ poly(x, 0)", "y ~ log(g)", "y ~ 'x'",
  "y ~ bs(x, dof = 4)", "y ~ cut(x, 1)", "y ~ poly(x, deg = 2)", "y ~ I(x, w)")

# Random formulas, for the order and coding of terms.
set.seed(1)
random_terms <- function(depth) {
  if (depth == 0) return(sample(c("x", "w", "g", "h", "flag", "poly(x, 2)"), 1))
  part <- function() sprintf("(%s)", random_terms(sample(depth, 1) - 1))
  operator <- sample(c("+", "+", "*", ":", "/", "-", "%in%", "^"), 1)
  paste(part(), operator, if (operator == "^") sample(2:3, 1) else part())
}
count <- as.integer(c(commandArgs(TRUE), 60)[1])
random <- paste("y ~", replicate(count, random_terms(4)), sample(c("", "", "- 1"), count, TRUE))

listed <- function(values) sprintf("[%s]", paste(values, collapse = ", "))
json <- function(v) {
  listed(if (is.character(v)) encodeString(v, quote = '"') else if (is.logical(v)) tolower(v)
         else sprintf("%.13g", v))
}
table <- function(t) sprintf("{%s}", paste(sprintf('"%s": %s', names(t), sapply(t, json)), collapse = ", "))
# Each column is stored as its sum, weighted so that rows cannot stand in for each other.
sums <- function(X) json(colSums(X * sqrt(1 + seq_len(nrow(X)))))
case <- function(text) {
  result <- tryCatch(suppressWarnings({
    frame <- model.frame(as.formula(text), d)
    model <- terms(frame)
    X <- model.matrix(model, frame)
    at <- model.matrix(model, model.frame(model, rbind(new, d), xlev = .getXlevels(model, frame)))
    sprintf('"columns": %s, "sums": %s, "new_sums": %s',
            json(as.character(colnames(X))), sums(X), sums(at[1:3, , drop = FALSE]))
  }), error = function(error) '"error": true')
  sprintf('{"formula": "%s", %s}', text, result)
}
cat(sprintf('{"data": %s,\n"new": %s,\n"cases": [\n%s\n]}\n', table(d), table(new),
            paste(sapply(c(formulas, random), case), collapse = ",\n")))
