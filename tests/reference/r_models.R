# R's results for families and links, comparisons, missing values and validation.
# From the project's root: Rscript tests/reference/r_models.R
# It needs statmod, and writes r_models.json beside itself. Values that are not finite are null.
library(splines)
library(statmod)

json <- function(x, pad = "") {
  if (is.list(x)) {
    inner <- paste0(pad, " ")
    keys <- if (is.null(names(x))) "" else paste0(encodeString(names(x), quote = '"'), ": ")
    ends <- if (is.null(names(x))) c("[", "]") else c("{", "}")
    items <- paste0(inner, keys, vapply(x, json, "", inner), collapse = ",\n")
    return(paste0(ends[1], "\n", items, "\n", pad, ends[2]))
  }
  text <- if (is.character(x)) encodeString(x, quote = '"') else
    ifelse(is.finite(x), sprintf("%.12g", x), "null")
  if (length(x) == 1) text else paste0("[", paste(text, collapse = ", "), "]")
}

read <- function(name) read.csv(file.path("polytutor/datasets/files", paste0(name, ".csv")))
cars <- transform(read("auto_mpg"), excess = pmax(mpg - 18, 0), fold = seq_along(mpg) %% 5)
tables <- list(auto_mpg = cars, doctors = read("doctors"), wage = read("wage"))

# glm() stops early, and takes its standard errors from the step before, so it is run on.
converged <- function(formula, data, family = gaussian(), weights = NULL, ...) {
  fit_from <- function(start) suppressWarnings(do.call(glm, list(
    as.formula(formula), family, data, weights = weights, start = start, ...,
    control = glm.control(1e-15, 100))))
  fit <- fit_from(NULL)
  for (again in 1:40) fit <- fit_from(coef(fit))
  fit
}
family_of <- function(name, link, power) switch(name,
  tweedie = tweedie(power, c(log = 0, identity = 1, inverse = -1)[[link]]),
  gamma = Gamma(link), inverse_gaussian = inverse.gaussian(link), get(name)(link))
test_of <- function(fit) if (fit$family$family %in% c("binomial", "poisson")) "Chisq" else "F"
statistic <- function(table) {
  known <- intersect(c("F", "F value"), names(table))
  if (length(known)) table[[known]] else (if (is.null(table$LRT)) table$Deviance else table$LRT) / table$Df
}
compared <- function(...) {
  fits <- list(...)
  table <- anova(..., test = test_of(fits[[1]]))
  list(f = statistic(table), p = table[[ncol(table)]], aic = sapply(fits, AIC), bic = sapply(fits, BIC))
}
dropped <- function(fit) {
  table <- suppressWarnings(drop1(fit, test = test_of(fit)))[-1, ]
  # drop1 only approximates the AIC where the dispersion is estimated, so each model is refitted.
  aic_without <- function(term) AIC(converged(
    update(formula(fit), paste(". ~ . -", term)), fit$data, fit$family, fit$call$weights))
  list(terms = rownames(table), df = table$Df, deviance = table$Deviance,
       aic = sapply(rownames(table), aic_without),
       f = statistic(table), p = table[[ncol(table)]])
}

glm_case <- function(data, small, added, family, link, power = NULL, weights = NULL) {
  table <- tables[[data]]
  fitted_to <- function(formula) converged(formula, table, family_of(family, link, power),
                                           if (!is.null(weights)) table[[weights]])
  formula <- paste(small, "+", added)
  fit <- fitted_to(formula)
  rows <- c(1, 4, 10)
  predicted <- predict(fit, table[rows, ], type = "response", se.fit = TRUE)
  list(
    data = data, formula = formula, small = small,
    options = Filter(Negate(is.null), list(family = family, link = link, power = power, weights = weights)),
    coefficients = coef(fit), standard_errors = coef(summary(fit))[, 2], p_values = coef(summary(fit))[, 4],
    deviance = deviance(fit), null_deviance = fit$null.deviance, aic = AIC(fit),
    pearson_dispersion = sum(residuals(fit, "pearson")^2) / fit$df.residual,
    rows = rows - 1, predicted = predicted$fit, predicted_errors = predicted$se.fit,
    deviance_residuals = residuals(fit)[rows], pearson_residuals = residuals(fit, "pearson")[rows],
    leverage = hatvalues(fit)[rows], cooks_distance = cooks.distance(fit)[rows],
    compared = compared(fitted_to(small), fit), dropped = dropped(fit))
}
economy <- function(response, ...)
  glm_case("auto_mpg", paste(response, "~ poly(horsepower, 2)"), "origin + year", ...)
deaths <- function(...)
  glm_case("doctors", "deaths ~ age + offset(log(person_years))", "I(age^2) + smoker", ...)
share <- function(...)
  glm_case("doctors", "cbind(deaths, person_years - deaths) ~ age", "I(age^2) + smoker", ...)
families <- list(
  economy("mpg", "gaussian", "identity"), economy("mpg", "gaussian", "log"),
  economy("mpg", "gaussian", "inverse", weights = "cylinders"),
  economy("mpg", "gamma", "inverse"), economy("mpg", "gamma", "identity"),
  economy("mpg", "gamma", "log", weights = "cylinders"),
  economy("mpg", "inverse_gaussian", "log"), economy("mpg", "inverse_gaussian", "identity"),
  economy("mpg", "inverse_gaussian", "inverse", weights = "cylinders"),
  economy("excess", "tweedie", "log", 1.5), economy("excess", "tweedie", "log", 1.2, "cylinders"),
  economy("mpg", "tweedie", "inverse", 2.5), economy("excess", "quasipoisson", "log"),
  economy("cylinders", "poisson", "identity"), economy("cylinders", "poisson", "inverse"),
  economy("I(mpg > 25)", "binomial", "probit"), economy("I(mpg > 25)", "binomial", "cloglog"),
  economy("I(mpg/50)", "quasibinomial", "logit"), economy("I(mpg/50)", "quasibinomial", "probit"),
  deaths("poisson", "log"), deaths("quasipoisson", "log"),
  share("binomial", "cloglog"), share("binomial", "log"), share("quasibinomial", "logit"))

# The Wage lab of An Introduction to Statistical Learning, chapter 7, with its covariates.
wage <- tables$wage
# These ages span the data, because R works out the breaks of cut(age, 4) afresh from them.
new <- data.frame(age = c(18, 35, 50, 80), year = 2006, education = "4_college", jobclass = "industrial")
lab_case <- function(formula, family = "gaussian", data = wage) {
  fit <- converged(formula, data, get(family)())
  predicted <- predict(fit, new, se.fit = TRUE)
  list(formula = formula, family = family, names = names(coef(fit)), coefficients = coef(fit),
       standard_errors = coef(summary(fit))[, 2], link = predicted$fit, link_errors = predicted$se.fit,
       dropped = dropped(fit))
}
nested_case <- function(formulas)
  c(list(formulas = formulas), do.call(compared, lapply(formulas, converged, wage)))
graduates <- wage[wage$education != "1_no_hs", ]
lab <- list(
  new = as.list(new),
  fits = list(
    lab_case("wage ~ poly(age, 4) + education"), lab_case("wage ~ cut(age, 4) + education + year"),
    lab_case("wage ~ bs(age, knots = c(25, 40, 60)) + education"),
    lab_case("wage ~ ns(year, 4) + ns(age, 5) + education"),
    lab_case("wage ~ poly(age, 2) * jobclass + education"),
    lab_case("I(wage > 250) ~ poly(age, 4) + education", "binomial", graduates),
    lab_case("I(wage > 250) ~ year + ns(age, 5) + education", "binomial", graduates)),
  nested = list(
    nested_case(sprintf("wage ~ poly(age, %d)", 1:5)),
    nested_case(paste("wage ~ education +", c("age", "poly(age, 2)", "poly(age, 3)"))),
    nested_case(paste("wage ~ ns(age, 5) + education", c("", "+ year", "+ ns(year, 4)")))))

# One variable's curve, with the other variables at the values in `new`.
curve_case <- function(formula, between) {
  fit <- lm(as.formula(formula), wage)
  at <- function(age) predict(fit, data.frame(age = age, new[1, -1], row.names = NULL))
  slope <- function(age) (at(age + 1e-4) - at(age - 1e-4)) / 2e-4
  peak <- uniroot(slope, between, tol = 1e-10)$root
  # The delta method. Near the peak the curve is a cubic, for which these differences are exact.
  near <- data.frame(age = peak + 0.1 * (-2:2), new[1, -1], row.names = NULL)
  columns <- model.matrix(delete.response(terms(fit)), near, xlev = fit$xlevels)
  gradient <- c(1, -8, 0, 8, -1) %*% columns / (12 * 0.1)
  bend <- c(0, 1, -2, 1, 0) %*% columns %*% coef(fit) / 0.1^2
  list(formula = formula, slopes = slope(new$age), peak = peak,
       peak_error = sqrt(gradient %*% vcov(fit) %*% t(gradient)) / abs(bend),
       partial_residuals = residuals(fit, "partial")[1:5, 1])
}
curves <- list(curve_case("wage ~ poly(age, 3) + education + year", c(30, 60)),
               curve_case("wage ~ ns(age, 3) + education + year", c(30, 60)))

gaps <- cars
gaps$horsepower[c(3, 10)] <- NA; gaps$mpg[c(10, 20)] <- NA; gaps$origin[5] <- NA; gaps$weight[7] <- NA
fit <- lm(mpg ~ horsepower + I(horsepower^2) + origin, gaps, na.action = na.exclude)
missing <- list(coefficients = coef(fit), standard_errors = coef(summary(fit))[, 2], aic = AIC(fit),
                residuals = residuals(fit)[1:22], predicted = predict(fit, gaps[1:22, ]))

# R places the quantiles of 10 rows or fewer by another rule.
qq_case <- function(rows, family, link) {
  data <- gaps[seq_len(rows), ]
  fit <- converged("mpg ~ horsepower", data, family_of(family, link), data$weight)
  dots <- qqnorm(sort(rstandard(fit, type = "pearson")), plot.it = FALSE)
  list(rows = rows, options = list(family = family, weights = "weight"), x = dots$x, y = dots$y)
}
qq <- list(qq_case(13, "gaussian", "identity"), qq_case(14, "gaussian", "identity"), qq_case(30, "gamma", "log"))

validated <- function(formulas, family = "gaussian", link = "identity", weights = NULL) {
  w <- if (is.null(weights)) rep(1, nrow(cars)) else cars[[weights]]
  fold_mse <- function(formula, fold) {
    held <- cars$fold == fold
    fit <- converged(formula, cars[!held, ], family_of(family, link), w[!held])
    y <- eval(as.formula(formula)[[2]], cars[held, ])
    weighted.mean((y - suppressWarnings(predict(fit, cars[held, ], type = "response")))^2, w[held])
  }
  errors <- sapply(formulas, function(formula) sapply(0:4, fold_mse, formula = formula))
  list(formulas = formulas, mse = colMeans(errors), standard_errors = apply(errors, 2, sd) / sqrt(5),
       options = Filter(Negate(is.null), list(family = family, link = link, weights = weights)))
}
shapes <- c("poly(horsepower, 3) * origin", "ns(horsepower, df = 4) + origin", "bs(weight, df = 6) + year",
            "cut(horsepower, c(0, 80, 120, 250))", "0 + poly(weight, 2) + year", "scale(weight) + year",
            "ns(weight, knots = c(2500, 3500)) + year + I(year^2) + I(year^3)")
validation <- list(
  validated(paste("mpg ~", shapes)), validated(paste("mpg ~", shapes), weights = "cylinders"),
  validated(paste("mpg ~", shapes), "gamma", "log", "cylinders"),
  validated(paste("I(mpg > 25) ~", c("weight + origin", "ns(year, df = 3) + weight")), "binomial", "probit"))

writeLines(json(list(r = R.version.string, families = families, lab = lab, curves = curves,
                     missing = missing, qq = qq, validation = validation)), "tests/reference/r_models.json")
