#include "compiler/analysis/isl_to_ir.h"

#include <isl/constraint.h>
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

static ir_expr *floor_of(ir_module *module, isl_aff *aff);

static ir_expr *variable_of(ir_module *module, isl_aff *aff, enum isl_dim_type type, int position)
{
    if (type == isl_dim_div)
        return floor_of(module, isl_aff_get_div(aff, position));
    isl_space *space = isl_aff_get_domain_space(aff);
    isl_id *id = isl_space_get_dim_id(space, type, position);
    ir_expr *parameter = isl_id_get_user(id);
    isl_id_free(id);
    isl_space_free(space);
    return parameter;
}

static ir_expr *add_terms(ir_expr *sum, isl_aff *aff, enum isl_dim_type type)
{
    for (int i = 0; sum && i < isl_aff_dim(aff, type); i++) {
        ir_expr *factor = isl_val_to_ir(sum->module, isl_aff_get_coefficient_val(aff, type, i));
        if (factor && ir_equals(factor, 0))
            continue;
        ir_expr *variable = factor ? variable_of(sum->module, aff, type, i) : NULL;
        sum = variable ? ir_add(sum, ir_mul(variable, factor)) : NULL;
    }
    return sum;
}

static ir_expr *floor_of(ir_module *module, isl_aff *aff)
{
    ir_expr *divisor = isl_val_to_ir(module, isl_aff_get_denominator_val(aff));
    aff = isl_aff_scale_val(aff, isl_aff_get_denominator_val(aff));
    ir_expr *sum = isl_val_to_ir(module, isl_aff_get_constant_val(aff));
    sum = add_terms(add_terms(sum, aff, isl_dim_param), aff, isl_dim_div);
    isl_aff_free(aff);
    if (!sum || !divisor)
        return NULL;
    if (ir_equals(divisor, 1))
        return sum;
    return ir_sub(ir_div(sum, divisor), ir_cast(IR_I64, ir_lt(ir_rem(sum, divisor), ir_like(sum, 0))));
}

static ir_expr *all_constraints(ir_module *module, isl_basic_set *set)
{
    isl_constraint_list *list = isl_basic_set_get_constraint_list(set);
    ir_expr *all = list ? ir_bool(module, true) : NULL;
    for (int i = 0; all && i < isl_constraint_list_size(list); i++) {
        isl_constraint *constraint = isl_constraint_list_get_at(list, i);
        ir_expr *a = floor_of(module, isl_constraint_get_aff(constraint));
        ir_op op = isl_constraint_is_equality(constraint) == isl_bool_true ? IR_EQ : IR_LE;
        all = a ? ir_and(all, ir_binary(op, ir_like(a, 0), a)) : NULL;
        isl_constraint_free(constraint);
    }
    isl_constraint_list_free(list);
    isl_basic_set_free(set);
    return all;
}

ir_expr *isl_set_to_ir(ir_module *module, isl_set *set)
{
    set = isl_set_compute_divs(set);
    isl_basic_set_list *list = isl_set_get_basic_set_list(set);
    ir_expr *any = list ? ir_bool(module, false) : NULL;
    for (int i = 0; any && i < isl_basic_set_list_size(list); i++) {
        ir_expr *piece = all_constraints(module, isl_basic_set_list_get_at(list, i));
        any = piece ? ir_or(any, piece) : NULL;
    }
    isl_basic_set_list_free(list);
    isl_set_free(set);
    return any;
}

typedef struct choice {
    ir_module *module;
    ir_expr *value;
} choice;

/* The first piece is what remains when no other applies. */
static isl_stat add_piece(isl_set *domain, isl_aff *aff, void *context)
{
    choice *c = context;
    ir_expr *value = floor_of(c->module, aff);
    ir_expr *applies = c->value ? isl_set_to_ir(c->module, isl_set_copy(domain)) : ir_bool(c->module, true);
    isl_set_free(domain);
    if (!value || !applies)
        return isl_stat_error;
    c->value = c->value ? ir_select(applies, value, c->value) : value;
    return isl_stat_ok;
}

ir_expr *isl_pw_aff_to_ir(ir_module *module, isl_pw_aff *value)
{
    choice c = {.module = module};
    isl_stat status = isl_pw_aff_foreach_piece(value, add_piece, &c);
    isl_pw_aff_free(value);
    return status == isl_stat_ok ? c.value : NULL;
}
