# R's results for the numbers that lessons 12 to 14 and pt.analyze compute.
# From the project's root: python -m tests.lessons.r_results
data_set <- function(name) read.csv(file.path("polytutor/datasets/files", paste0(name, ".csv")))
tight <- glm.control(epsilon = 1e-14, maxit = 200)
results <- list()

wage <- transform(data_set("wage"), high = wage > 250, z = (age - 80) / 10)
free <- suppressWarnings(glm(high ~ poly(age, 4), binomial, wage, control = tight))
extra <- function(chance) {
  wage$eta <- qlogis(chance)
  forced <- high ~ 0 + z + I(z^2) + I(z^3) + I(z^4) + offset(eta)
  deviance(glm(forced, binomial, wage, control = tight)) - deviance(free)
}
results$extra_deviance <- c(extra(0.73), extra(0.018))
results$profile_limit <- uniroot(function(p) extra(p) - qchisq(0.95, 1), c(0.01, 0.1), tol = 1e-9)$root

doctors <- data_set("doctors")
deaths <- deaths ~ age + I(age^2) + smoker + offset(log(person_years))
quasi <- summary(glm(deaths, quasipoisson, doctors, control = tight))
fading <- summary(glm(update(deaths, ~ . + smoker:age), quasipoisson, doctors, control = tight))
results$dispersions <- c(quasi$dispersion, fading$dispersion)
results$quasi_smoker <- coef(quasi)["smoker", 1:2]

autos <- data_set("auto_mpg")
parallel <- lm(mpg ~ horsepower + I(horsepower^2) + origin, autos)
separate <- lm(mpg ~ poly(horsepower, 2) * origin, autos)
results$joint_f <- anova(lm(mpg ~ poly(horsepower, 2), autos), parallel, separate)$F[-1]
results$turn <- -coef(parallel)[2] / (2 * coef(parallel)[3])

followed <- read.csv(file("stdin"))
at_8 <- sapply(split(followed, followed$plant), function(plant) {
  predict(lm(height ~ poly(week, 2), plant), data.frame(week = 8))
})
by_plants <- t.test(at_8[7:12], at_8[1:6], var.equal = TRUE)
results$by_plants <- c(-diff(by_plants$estimate), by_plants$stderr)
gap_at_10 <- function(rows) {
  fit <- lm(height ~ poly(week, 2) * feed, rows)
  diff(predict(fit, data.frame(week = 10, feed = c("new", "old"))))
}
refits <- sapply(1:12, function(k) gap_at_10(subset(followed, plant != k)))
results$jackknife <- gap_at_10(followed) + c(-1, 1) * qt(0.975, 11) * sqrt(11 / 12 * 11 * var(refits))

crash <- data_set("motor")
fold <- (seq_len(nrow(crash)) - 1) %% 10
validate <- function(method) mean(sapply(0:9, function(k) {
  mean((crash$accel[fold == k] - method(crash[fold != k, ], crash[fold == k, ]))^2)
}))
ridge <- function(penalty) function(seen, new) {
  powers <- function(rows) outer(rows$times - mean(seen$times), 1:10, "^")
  cbind(1, powers(new)) %*% coef(MASS::lm.ridge(seen$accel ~ powers(seen), lambda = penalty))
}
smoother <- function(span) function(seen, new) {
  predict(loess(accel ~ times, seen, span = span, degree = 1, surface = "direct"), new)
}
by_formula <- function(formula) function(seen, new) suppressWarnings(predict(lm(formula, seen), new))
results$vif <- sapply(c(0, 30), function(center) solve(cor(outer(crash$times - center, 1:3, "^")))[2, 2])
results$ridge <- sapply(c(1e-4, 0.01, 1, 100), function(penalty) validate(ridge(penalty)))
results$loess <- sapply(c(0.07, 0.2, 0.75), function(span) validate(smoother(span)))
results$race <- sapply(
  c(accel ~ poly(times, 8), accel ~ cut(times, seq(0, 60, by = 6)), accel ~ splines::ns(times, df = 8)),
  function(formula) validate(by_formula(formula))
)

lines <- sapply(results, function(values) paste(sprintf("%.15g", values), collapse = ", "))
cat("{\n", paste0(' "', names(results), '": [', lines, "]", collapse = ",\n"), "\n}\n", sep = "")
