/* An i64 expression multiplied out. Whatever is not a sum, difference, product or constant is a leaf. */
#ifndef TORNADO_ANALYSIS_POLYNOMIAL_H
#define TORNADO_ANALYSIS_POLYNOMIAL_H

#include "compiler/analysis/precondition.h"

enum {
    POLY_MAX_DEGREE = 6
};

typedef struct term {
    int64_t coefficient; /* not 0; wraps like the expression */
    int degree;
    ir_expr *leaves[POLY_MAX_DEGREE]; /* youngest first */
} term;

typedef struct polynomial {
    ir_module *module;
    IR_VECTOR(term) terms; /* highest degree first, so a constant is last */
} polynomial;

polynomial poly_of(ir_expr *a);
/* Equal polynomials give the same expression. */
ir_expr *poly_expr(polynomial p);
/* The product of a term's leaves. */
ir_expr *poly_monomial(ir_module *module, term t);
int64_t poly_constant(polynomial p);
ir_expr *poly_simplify(ir_expr *a);

/* dividend = quotient * divisor + remainder, with as much as goes exactly in the quotient. */
void poly_divide(polynomial dividend, polynomial divisor, polynomial *quotient, polynomial *remainder);
/* NULL if there is a remainder. */
ir_expr *poly_divide_exactly(ir_expr *dividend, ir_expr *divisor);

/* How much `offset` grows when the integer variable `counter` grows by one; NULL if that varies with it. */
ir_expr *poly_stride(ir_expr *offset, ir_expr *counter);
/* Likewise, but NULL unless that is a constant. */
ir_expr *poly_fixed_stride(ir_expr *offset, ir_expr *counter);
bool poly_has_stride(ir_expr *offset, ir_expr *counter, int64_t stride);

/* Maps each product of unknown leaves in `a` to the known stride that it has there. Returns the known rest.
 */
ir_expr *poly_split(const precondition *known, ir_expr *a, ir_map *strides);
/* A condition on the inputs under which `a` is such a multiple, whatever its unknown leaves are. */
ir_expr *poly_is_multiple(const precondition *known, ir_expr *a, int64_t power_of_two);
/* Adds `more` to the expression that `sums` has for `key`. */
void poly_accumulate(ir_map *sums, ir_expr *key, ir_expr *more);

#endif
