#include "spectrum/learning.h"

#include <math.h>

/* Kappa stays within exp(+-LOG_RANGE), and this factor above the floor of a spectrum that is cut short. */
static constexpr double LOG_RANGE = 708.0;
static constexpr double ABOVE_FLOOR = 1e20;

const struct learning learning_absent = {NAN, NAN, NAN};

double find_root(struct slope (*function)(const void *, double), const void *context, double guess, double low,
                 double high) {
    double t = fmin(fmax(guess, low), high), last_step = INFINITY;
    for (int i = 0; i < 200 && high - low > 1e-13; i++) {
        const struct slope at = function(context, t);
        const double step = -at.value / at.derivative;
        if (fabs(step) < 1e-7)
            return t + step;
        *(at.value > 0 ? &low : &high) = t;
        const bool sound = t + step > low && t + step < high && (i < 4 || fabs(step) < 0.7 * last_step);
        last_step = sound ? fabs(step) : (high - low) / 2;
        t = sound ? t + step : (low + high) / 2;
    }
    return t;
}

/* The equation for kappa, without cancellation: what the modes from `pivot` on and the ridge take of n equals the
 * `spare` samples plus what the modes before them leave. */
struct balance {
    const struct spectrum *spectrum;
    size_t pivot;
    double spare, ridge;
};

static struct slope imbalance(const void *context, double log_kappa) {
    const struct balance *balance = context;
    const struct mode *modes = balance->spectrum->modes;
    const double kappa = exp(log_kappa);
    double left = balance->spare, taken = balance->ridge / kappa, left_rate = 0, taken_rate = taken;
    for (size_t k = 0; k < balance->pivot; k++) {
        const double inverse = 1 / (modes[k].eigenvalue + kappa), part = modes[k].multiplicity * (kappa * inverse);
        left += part;
        left_rate += part * (modes[k].eigenvalue * inverse);
    }
    for (size_t k = balance->pivot; k < balance->spectrum->count; k++) {
        const double inverse = 1 / (modes[k].eigenvalue + kappa);
        const double part = modes[k].multiplicity * (modes[k].eigenvalue * inverse);
        taken += part;
        taken_rate += part * (kappa * inverse);
    }
    return (struct slope){log(taken) - log(left), -taken_rate / taken - left_rate / left};
}

/* n - sum L^2 is formed as sum L (1 - L) + ridge / kappa. */
static struct learning learning_at(const struct spectrum *spectrum, double ridge, double log_kappa) {
    const double kappa = exp(log_kappa);
    double squares = 0, free_samples = ridge / kappa, bias2 = spectrum->unlearnt;
    for (const struct mode *mode = spectrum->modes; mode < spectrum->modes + spectrum->count; mode++) {
        const double inverse = 1 / (mode->eigenvalue + kappa);
        const double learnt = mode->eigenvalue * inverse, missed = kappa * inverse;
        squares += mode->multiplicity * learnt * learnt;
        free_samples += mode->multiplicity * learnt * missed;
        bias2 += mode->energy * missed * missed;
    }
    return (struct learning){log_kappa + spectrum->log_scale, squares / free_samples, bias2};
}

struct learning learning_solve(const struct spectrum *spectrum, double n, double ridge) {
    const struct mode *modes = spectrum->modes;
    struct balance balance = {spectrum, .spare = n,
                              .ridge = spectrum->rest + (ridge > 0 ? exp(log(ridge) - spectrum->log_scale) : 0)};
    while (balance.pivot < spectrum->count && modes[balance.pivot].multiplicity <= balance.spare)
        balance.spare -= modes[balance.pivot++].multiplicity;
    double beyond = balance.ridge;
    for (size_t k = balance.pivot; k < spectrum->count; k++)
        beyond += modes[k].multiplicity * modes[k].eigenvalue;
    if (isnan(beyond))
        return learning_absent;
    if (beyond == 0) /* n has reached the rank */
        return spectrum->cut_short
                   ? learning_absent
                   : (struct learning){-INFINITY, (n - balance.spare) / balance.spare, spectrum->unlearnt};
    const double low = spectrum->cut_short ? log(EIGENVALUE_FLOOR * ABOVE_FLOOR) : -LOG_RANGE;
    const double log_kappa = find_root(imbalance, &balance, log(beyond / n), low, LOG_RANGE);
    if (!(log_kappa > low + 1 && log_kappa < LOG_RANGE - 1))
        return learning_absent;
    return learning_at(spectrum, balance.ridge, log_kappa);
}
