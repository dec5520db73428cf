/* libclang gives initialisers as they were written. This applies C's rules for designators, elided braces and
 * overriding, and ends with a flat list of parts. */
#include "compiler/front/lower.h"
#include "compiler/limits.h"

/* A position inside an aggregate. */
typedef struct step {
    c_place aggregate;
    int64_t index;
} step;
typedef IR_VECTOR(step) path;

typedef struct reader {
    c_function *f;
    c_initials parts;
    int64_t end_bit; /* no part reaches beyond it */
    path unions;     /* the member that each was last given */
} reader;

static int64_t offset_of(c_place place)
{
    return place.address->op == IR_OFFSET ? place.address->operands[1]->value.i : 0;
}

static int64_t first_bit(c_place place)
{
    return 8 * offset_of(place) + place.bit_offset;
}

static int64_t end_bit(c_function *f, c_place place)
{
    return first_bit(place) + (place.bit_width ? place.bit_width : 8 * c_constant_size(f, place.type));
}

/* Drops the earlier parts inside the place. */
static void override(reader *r, c_place place)
{
    if (first_bit(place) >= r->end_bit)
        return;
    int kept = 0;
    IR_EACH (part, r->parts)
        if (first_bit(part.place) < first_bit(place) || end_bit(r->f, part.place) > end_bit(r->f, place))
            r->parts.items[kept++] = part;
    r->parts.count = kept;
}

static void require_room(const reader *r, int64_t more)
{
    if (more > LIMIT_INITIAL_VALUES - r->parts.count)
        c_fail(r->f, "an initialiser gives over %d values", LIMIT_INITIAL_VALUES);
}

static void add_part(reader *r, c_place place, c_value value)
{
    require_room(r, 1);
    override(r, place);
    value = c_convert(r->f, value, place.type);
    if (value.type->scalar)
        value.expr = ir_let(r->f->list, "initial", value.expr);
    IR_PUSH(r->f->module, &r->parts, {place, value});
    if (end_bit(r->f, place) > r->end_bit)
        r->end_bit = end_bit(r->f, place);
}

static int64_t length_of(c_function *f, c_type *aggregate)
{
    return c_is_record(aggregate) ? c_fields_of(f, aggregate).count : aggregate->count;
}

static void choose_member(reader *r, step at)
{
    for (int i = r->unions.count - 1; i >= 0 && first_bit(at.aggregate) < r->end_bit; i--) {
        step *earlier = &r->unions.items[i];
        if (earlier->aggregate.address != at.aggregate.address ||
            !c_same_type(earlier->aggregate.type, at.aggregate.type))
            continue;
        if (earlier->index != at.index)
            override(r, at.aggregate);
        break;
    }
    IR_PUSH(r->f->module, &r->unions, at);
}

static c_place object_at(reader *r, path to)
{
    step at = to.items[to.count - 1];
    c_type *type = at.aggregate.type;
    if (at.index >= length_of(r->f, type))
        c_fail(r->f, "a task can't initialise a flexible array member or an empty aggregate");
    if (type->kind == C_UNION)
        choose_member(r, at);
    return c_is_record(type) ? c_member(r->f, at.aggregate, c_fields_of(r->f, type).items[at.index])
                             : c_element(r->f, at.aggregate, ir_i64(r->f->module, at.index));
}

static void descend(reader *r, path *to)
{
    IR_PUSH(r->f->module, to, {object_at(r, *to), 0});
}

/* The path is empty once the braces' object is full. */
static void advance(reader *r, path *to)
{
    for (; to->count; to->count--) {
        step *at = &to->items[to->count - 1];
        if (at->aggregate.type->kind != C_UNION && ++at->index < length_of(r->f, at->aggregate.type))
            return;
    }
}

static bool takes_string(c_function *f, c_type *type, CXCursor cursor)
{
    return type->kind == C_ARRAY && ir_is_integer(type->element->scalar) &&
           c_bare(f->source, cursor).kind == CXCursor_StringLiteral;
}

static void read_string(reader *r, c_place array, CXCursor cursor)
{
    c_place literal = c_lvalue(r->f, c_bare(r->f->source, cursor));
    override(r, array);
    for (int64_t i = 0; i < array.type->count && i < literal.type->count; i++) {
        ir_expr *index = ir_i64(r->f->module, i);
        add_part(r, c_element(r->f, array, index), c_load(r->f, c_element(r->f, literal, index)));
    }
}

static void read_object(reader *r, c_place object, CXCursor cursor);

/* Without braces, an expression goes to the first subobject that can take it. */
static void read_item(reader *r, path *to, CXCursor cursor)
{
    c_type *given = c_type_of(r->f, cursor);
    c_place object = object_at(r, *to);
    while (cursor.kind != CXCursor_InitListExpr && c_is_aggregate(object.type) &&
           !takes_string(r->f, object.type, cursor) &&
           (object.type->kind == C_ARRAY || !c_same_type(object.type, given))) {
        descend(r, to);
        object = object_at(r, *to);
    }
    read_object(r, object, cursor);
}

static void designate_field(reader *r, path *to, const char *name)
{
    for (;;) {
        step *at = &to->items[to->count - 1];
        at->index = c_is_record(at->aggregate.type) ? c_find_field(r->f, at->aggregate.type, name) : -1;
        if (at->index < 0)
            c_fail(r->f, "libclang can't read the designator '.%s'", name);
        if (c_fields_of(r->f, at->aggregate.type).items[at->index].name)
            return;
        descend(r, to);
    }
}

static c_place moved(c_place place, ir_expr *offset)
{
    place.address = ir_binary(IR_OFFSET, place.address, offset);
    return place;
}

/* For GNU's [a ... b]: gives each element the parts of the first, and moves the path to the last. */
static void repeat(reader *r, path to, int level, int64_t last_index, c_initials parts, bool is_whole)
{
    step *at = &to.items[level];
    ir_expr *size = c_size(r->f, at->aggregate.type->element);
    require_room(r, last_index - at->index + 1);
    for (int64_t index = at->index; index <= last_index; index++) {
        if (is_whole)
            override(r, c_element(r->f, at->aggregate, ir_like(size, index)));
        IR_EACH (part, parts)
            add_part(r, moved(part.place, ir_times(size, index - at->index)), part.value);
    }
    for (int i = level + 1; i < to.count; i++)
        to.items[i].aggregate = moved(to.items[i].aggregate, ir_times(size, last_index - at->index));
    at->index = last_index;
}

/* `rest` is designators and then the value. The first designator applies to the path's last aggregate. */
static void read_designated(reader *r, path *to, const CXCursor *rest, int count)
{
    c_function *f = r->f;
    const char *text = f->source->text;
    while (rest->kind == CXCursor_MemberRef && c_extent(*rest).end == 0) /* an anonymous member on the way */
        rest++, count--;
    int level = to->count - 1;
    int64_t last_index = -1;
    if (rest->kind == CXCursor_MemberRef) {
        designate_field(r, to, c_name(f->source, *rest));
    } else {
        to->items[level].index = c_integer_constant(f, *rest);
        if (text[c_token_at(text, c_extent(*rest).end).begin] == '.')
            last_index = c_integer_constant(f, *++rest), count--;
    }
    /* A range is read on its own, so that its parts can be told from those that it overrides. */
    reader range = {.f = f}, *into = last_index < 0 ? r : &range;
    if (count > 2) {
        descend(into, to);
        read_designated(into, to, rest + 1, count - 1);
    } else {
        read_item(into, to, rest[1]);
    }
    if (last_index >= 0)
        repeat(r, *to, level, last_index, range.parts, count == 2 && rest[1].kind == CXCursor_InitListExpr);
}

static bool is_designated(CXCursor cursor)
{
    return cursor.kind == CXCursor_UnexposedExpr && clang_getCursorType(cursor).kind == CXType_Void;
}

static void read_list(reader *r, c_place object, c_cursors items)
{
    path to = {0};
    IR_PUSH(r->f->module, &to, {object, 0});
    IR_EACH (item, items) {
        if (is_designated(item)) {
            c_cursors parts = c_children(r->f->source, item);
            to.count = 1;
            read_designated(r, &to, parts.items, parts.count);
        } else if (to.count) {
            read_item(r, &to, item);
        } else {
            /* Compilers only warn, but disagree on what becomes of the items after it. */
            r->f->position = c_position(item);
            c_fail(r->f, "this initialiser has too many items");
        }
        advance(r, &to);
    }
}

static void read_object(reader *r, c_place object, CXCursor cursor)
{
    c_function *f = r->f;
    c_visit visit = c_enter(f, cursor);
    if (takes_string(f, object.type, cursor)) {
        read_string(r, object, cursor);
    } else if (cursor.kind != CXCursor_InitListExpr) {
        add_part(r, object, c_rvalue(f, cursor));
    } else {
        c_cursors items = c_operands(f->source, cursor);
        override(r, object);
        if (items.count && (!c_is_aggregate(object.type) || takes_string(f, object.type, items.items[0])))
            read_object(r, object, items.items[0]);
        else if (items.count)
            read_list(r, object, items);
    }
    c_leave(f, visit);
}

c_initials c_read_initialiser(c_function *f, c_type *type, CXCursor initialiser)
{
    c_place origin = {.type = type, .address = ir_int(f->module, IR_PTR, 0)};
    reader r = {.f = f};
    if (type->scalar && initialiser.kind != CXCursor_InitListExpr)
        IR_PUSH(f->module, &r.parts, {origin, c_convert(f, c_rvalue(f, initialiser), type)});
    else
        read_object(&r, origin, initialiser);
    return r.parts;
}

void c_initialise(c_function *f, c_place object, c_initials parts)
{
    if (object.type->scalar) {
        c_store(f, object, parts.count ? parts.items[0].value : c_number(f, ir_i64(f->module, 0)));
        return;
    }
    int64_t covered = 0;
    bool overlaps = false;
    IR_EACH (part, parts) {
        covered += end_bit(f, part.place) - first_bit(part.place);
        overlaps |= c_is_aggregate(part.place.type) && parts.count > 1;
    }
    if (overlaps || !covered || !ir_equals(c_size(f, object.type), covered / 8) || covered % 8)
        c_clear(f, object);
    IR_EACH (part, parts) {
        part.place.address = ir_binary(IR_OFFSET, object.address, ir_i64(f->module, offset_of(part.place)));
        part.place.text = object.text;
        c_store(f, part.place, part.value);
    }
}

const unsigned char *c_constant_bytes(c_function *f, c_type *type, c_initials parts)
{
    unsigned char *bytes = ir_alloc(f->module, c_constant_size(f, type) + 1);
    IR_EACH (part, parts) {
        ir_expr *value = part.value.expr;
        if (value->op != IR_CONST || value->type == IR_PTR)
            return NULL;
        if (!part.place.bit_width)
            ir_value_write(value->type, value->value, bytes + offset_of(part.place));
        for (int64_t i = 0, bit = first_bit(part.place); i < part.place.bit_width; i++, bit++)
            bytes[bit / 8] |= (value->value.u >> i & 1) << bit % 8;
    }
    return bytes;
}
