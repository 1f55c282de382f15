#include "theory/gegenbauer.h"

#include <gsl/gsl_integration.h>
#include <stdlib.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/sums.h"
#include "theory/harmonics.h"

/* A panel has ORDER points, and is halved at most HALVINGS times. Towards either pole the panels shrink POLE_PANELS
 * times, so that a narrow spike there is seen. */
static constexpr int ORDER = 16;
static constexpr int HALVINGS = 44;
static constexpr int POLE_PANELS = 16;

/* A function that needs more panels than these for its kinks and jumps is too noisy to expand. */
static constexpr int SPARE_PANELS = 8000;

static constexpr double INSET = 1e-13;

/* The eigenvalues of the recurrence, and Christoffel's formula, which keeps the digits of tiny weights. */
void gegenbauer_rule(double d, size_t count, double *nodes, double *roots) {
    for (size_t l = 0; l < count; l++) {
        nodes[l] = 0;
        roots[l] = l + 1 < count ? gegenbauer_step(d, (double)l + 1) : 0;
    }
    int info = 0;
    dstev_("N", &(int){(int)count}, nodes, roots, nullptr, &(int){1}, nullptr, &info, 1);
    for (size_t i = 0; i < count; i++) {
        double before = 0, value = 1, step = 0, squares = 1;
        for (size_t l = 1; l < count; l++) {
            const double next_step = gegenbauer_step(d, (double)l),
                         next = (nodes[i] * value - step * before) / next_step;
            before = value;
            value = next;
            step = next_step;
            squares += value * value;
        }
        roots[i] = 1 / sqrt(squares);
    }
}

size_t gegenbauer_levels(double d) {
    size_t levels = 8;
    while (levels < LEVELS_EXPANDED && harmonics_log_count(d, (double)levels) < log(1e30))
        levels += 8;
    return levels;
}

struct expansion {
    double d;
    zonal_function *function;
    void *context;
    gsl_integration_glfixed_table *table;
    size_t levels, panels, most_panels;
    double reach[ORDER]; /* weights that extrapolate from the nodes to a panel's start */
    double steps[LEVELS_EXPANDED + 1];
    long double sums[LEVELS_EXPANDED], squares, total;
};

struct panel {
    double from, to;
    double cosines[ORDER], weights[ORDER], values[ORDER + 2];
    double sum, size; /* of the values, and of their magnitudes */
    double unseen;    /* what a jump between an end and the node nearest to it could add */
};

static struct panel panel_of(struct expansion *expansion, double from, double to) {
    struct panel panel = {.from = from, .to = to};
    double angles[ORDER + 2] = {[ORDER] = from + INSET * (to - from), to - INSET * (to - from)};
    for (size_t i = 0; i < ORDER; i++) {
        gsl_integration_glfixed_point(from, to, i, &angles[i], &panel.weights[i], expansion->table);
        const double t = panel.cosines[i] = cos(angles[i]);
        panel.weights[i] *= exp((expansion->d - 2) * (fabs(t) < 0.5 ? 0.5 * log1p(-t * t) : log(sin(angles[i]))));
    }
    expansion->function(expansion->context, angles, ORDER + 2, panel.values);
    for (size_t end = 0; end < 2; end++) {
        double miss = panel.values[ORDER + end];
        for (size_t i = 0; i < ORDER; i++)
            miss -= expansion->reach[i] * panel.values[end ? ORDER - 1 - i : i];
        panel.unseen += isfinite(miss) ? fabs(miss) * panel.weights[end ? ORDER - 1 : 0] : 0;
    }
    for (size_t i = 0; i < ORDER; i++) {
        panel.values[i] = panel.weights[i] > 0 ? panel.values[i] : 0;
        panel.sum += panel.weights[i] * panel.values[i];
        panel.size += panel.weights[i] * fabs(panel.values[i]);
    }
    expansion->panels++;
    return panel;
}

static void add_panel(struct expansion *expansion, const struct panel *panel) {
    double before[ORDER] = {0}, terms[ORDER];
    for (size_t i = 0; i < ORDER; i++)
        terms[i] = panel->weights[i] * panel->values[i];
    expansion->squares += sum_products(terms, panel->values, ORDER);
    expansion->total += sum_values(panel->weights, ORDER);
    for (size_t l = 0; panel->size != 0 && l < expansion->levels; l++) {
        expansion->sums[l] += sum_values(terms, ORDER);
        const double step = expansion->steps[l], inverse = 1 / expansion->steps[l + 1];
        for (size_t i = 0; i < ORDER; i++) {
            const double next = (panel->cosines[i] * terms[i] - step * before[i]) * inverse;
            before[i] = terms[i];
            terms[i] = next;
        }
    }
}

/* Halves the panel until that no longer changes its sum. `scale` is about the whole integral's size. */
static void add_range(struct expansion *expansion, double from, double to, double scale) {
    struct panel waiting[HALVINGS + 1] = {panel_of(expansion, from, to)};
    for (size_t count = 1; count > 0;) {
        const struct panel whole = waiting[--count];
        const double middle = (whole.from + whole.to) / 2;
        const struct panel left = panel_of(expansion, whole.from, middle),
                           right = panel_of(expansion, middle, whole.to);
        const double doubt = fabs(left.sum + right.sum - whole.sum) + 1e-3 * whole.unseen;
        if (!(doubt > 1e-14 * whole.size + 1e-17 * scale) || whole.to - whole.from < ldexp(to - from, 1 - HALVINGS) ||
            expansion->panels > expansion->most_panels) {
            add_panel(expansion, &whole);
        } else {
            waiting[count++] = right;
            waiting[count++] = left;
        }
    }
}

static void set_reach(struct expansion *expansion) {
    double nodes[ORDER], weight = 0;
    for (size_t i = 0; i < ORDER; i++)
        gsl_integration_glfixed_point(0, 1, i, &nodes[i], &weight, expansion->table);
    for (size_t i = 0; i < ORDER; i++) {
        expansion->reach[i] = 1;
        for (size_t k = 0; k < ORDER; k++)
            expansion->reach[i] *= k == i ? 1 : (INSET - nodes[k]) / (nodes[i] - nodes[k]);
    }
}

double gegenbauer_expand(double d, zonal_function *function, void *context, size_t levels, double *coefficients) {
    struct expansion expansion = {d, function, context, gsl_integration_glfixed_table_alloc(ORDER), .levels = levels};
    for (size_t l = 1; l <= levels; l++)
        expansion.steps[l] = gegenbauer_step(d, (double)l);
    set_reach(&expansion);
    const double top = (double)levels + 20;
    const size_t panels = (size_t)(sqrt(top * (top + d)) * M_PI / 10) | 1U;
    const double width = M_PI / (double)panels;
    expansion.most_panels = 4 * panels + SPARE_PANELS;
    double scale = 0;
    for (size_t k = 0; k < panels; k++)
        scale += panel_of(&expansion, (double)k * width, (double)(k + 1) * width).size;
    for (size_t k = 1; k + 1 < panels; k++)
        add_range(&expansion, (double)k * width, (double)(k + 1) * width, scale);
    for (int k = 0; k <= POLE_PANELS; k++) {
        const double outer = width * pow(3, -k), inner = k < POLE_PANELS ? width * pow(3, -k - 1) : 0;
        add_range(&expansion, inner, outer, scale);
        add_range(&expansion, M_PI - outer, M_PI - inner, scale);
    }
    gsl_integration_glfixed_table_free(expansion.table);
    for (size_t l = 0; l < levels; l++)
        coefficients[l] = (double)(expansion.sums[l] / expansion.total);
    return expansion.panels > expansion.most_panels ? NAN : (double)(expansion.squares / expansion.total);
}
