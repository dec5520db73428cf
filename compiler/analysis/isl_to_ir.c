#include "compiler/analysis/isl_to_ir.h"

#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>

static const long largest_number = 1L << 58;

ir_expr *isl_val_to_ir(ir_module *module, isl_val *value)
{
    bool fits = isl_val_is_int(value) == isl_bool_true && isl_val_cmp_si(value, largest_number) <= 0 &&
                isl_val_cmp_si(value, -largest_number) >= 0;
    long number = fits ? isl_val_get_num_si(value) : 0;
    isl_val_free(value);
    return fits ? ir_i64(module, number) : NULL;
}

static ir_expr *floor_of(holdings *held, isl_aff *aff);

static ir_expr *variable_of(holdings *held, isl_aff *aff, enum isl_dim_type type, int position)
{
    if (type == isl_dim_div)
        return floor_of(held, isl_aff_get_div(aff, position));
    isl_space *space = isl_aff_get_domain_space(aff);
    isl_id *id = isl_space_get_dim_id(space, type, position);
    ir_expr *parameter = isl_id_get_user(id);
    isl_id_free(id);
    isl_space_free(space);
    return parameter;
}

static ir_expr *add_terms(holdings *held, ir_expr *sum, isl_aff *aff, enum isl_dim_type type)
{
    for (int i = 0; sum && i < isl_aff_dim(aff, type); i++) {
        ir_expr *factor = isl_val_to_ir(sum->module, isl_aff_get_coefficient_val(aff, type, i));
        if (factor && ir_equals(factor, 0))
            continue;
        ir_expr *variable = factor ? variable_of(held, aff, type, i) : NULL;
        sum = variable ? ir_add(sum, ir_mul(variable, factor)) : NULL;
    }
    return sum;
}

static ir_expr *floor_of(holdings *held, isl_aff *aff)
{
    ir_expr *divisor = isl_val_to_ir(held->module, isl_aff_get_denominator_val(HOLD(held, aff)));
    isl_val *denominator = isl_aff_get_denominator_val(aff);
    aff = HOLD(held, isl_aff_scale_val(holdings_take(held, aff), denominator));
    ir_expr *sum = isl_val_to_ir(held->module, isl_aff_get_constant_val(aff));
    sum = add_terms(held, add_terms(held, sum, aff, isl_dim_param), aff, isl_dim_div);
    holdings_drop(held, aff);
    if (!sum || !divisor)
        return NULL;
    return ir_divide_down(sum, divisor);
}

static ir_expr *constraint_to_ir(holdings *held, isl_constraint *constraint)
{
    ir_op op = isl_constraint_is_equality(constraint) == isl_bool_true ? IR_EQ : IR_LE;
    isl_aff *aff = isl_constraint_get_aff(constraint);
    isl_constraint_free(constraint);
    ir_expr *a = floor_of(held, aff);
    return a ? ir_binary(op, ir_like(a, 0), a) : NULL;
}

static ir_expr *all_constraints(holdings *held, isl_basic_set *set)
{
    isl_constraint_list *list = isl_basic_set_get_constraint_list(set);
    isl_basic_set_free(set);
    ir_expr *all = HOLD(held, list) ? ir_bool(held->module, true) : NULL;
    for (int i = 0; all && i < isl_constraint_list_size(list); i++) {
        ir_expr *next = constraint_to_ir(held, isl_constraint_list_get_at(list, i));
        all = next ? ir_and(all, next) : NULL;
    }
    holdings_drop(held, list);
    return all;
}

ir_expr *isl_set_to_ir(holdings *held, isl_set *set)
{
    set = isl_set_compute_divs(set);
    isl_basic_set_list *list = isl_set_get_basic_set_list(set);
    isl_set_free(set);
    ir_expr *any = HOLD(held, list) ? ir_bool(held->module, false) : NULL;
    for (int i = 0; any && i < isl_basic_set_list_size(list); i++) {
        ir_expr *piece = all_constraints(held, isl_basic_set_list_get_at(list, i));
        any = piece ? ir_or(any, piece) : NULL;
    }
    holdings_drop(held, list);
    return any;
}

typedef struct choice {
    holdings *held;
    ir_expr *value;
} choice;

/* The first piece is what remains when no other applies. isl has nothing in hand while it calls this. */
static isl_stat add_piece(isl_set *domain, isl_aff *aff, void *context)
{
    choice *c = context;
    /* The held value has a reference to the domain too. */
    isl_set_free(domain);
    ir_expr *value = floor_of(c->held, aff);
    ir_expr *applies =
        c->value ? isl_set_to_ir(c->held, isl_set_copy(domain)) : ir_bool(c->held->module, true);
    if (!value || !applies)
        return isl_stat_error;
    c->value = c->value ? ir_select(applies, value, c->value) : value;
    return isl_stat_ok;
}

ir_expr *isl_pw_aff_to_ir(holdings *held, isl_pw_aff *value)
{
    choice c = {.held = held};
    isl_stat status = isl_pw_aff_foreach_piece(HOLD(held, value), add_piece, &c);
    holdings_drop(held, value);
    return status == isl_stat_ok ? c.value : NULL;
}
