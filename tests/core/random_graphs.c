/* Random plans, host edits and options, against a model that calls the tasks in order on one copy of each
 * array, and tracks each element by itself. Plans mix all of the test devices. TORNADO_TEST_SEEDS sets their
 * number. Tasks fuse in one plan of FUSING_STRIDE, as each run costs a compilation; or with
 * TORNADO_TEST_FUSION, in all. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/core/fixture.h"
#include "tests/support/devices.h"

enum {
    ARRAYS = 4,
    LENGTH = 96,
    MAX_GRAPHS = 3,
    MAX_TASKS = 4,
    FUSING_STRIDE = 25,
    LIMIT_BYTES = 2600,
    UNNAMED = -1
};

typedef struct model_task {
    enum {
        FILL,
        FILL_EVENS,
        ADD,
        FOLD
    } kind;
    int out, out_at, in, in_at, value, n;
} model_task;

typedef struct model_graph {
    model_task tasks[MAX_TASKS];
    int task_count;
    int to_device[ARRAYS], to_host[ARRAYS];
} model_graph;

typedef struct model_array {
    int *real;
    int host[LENGTH], content[LENGTH];
    bool newer[LENGTH], produced[LENGTH], written[LENGTH];
    bool doubtful[LENGTH]; /* last written as scratch, which fused tasks may not have stored */
    bool held, named;
} model_array;

typedef struct model {
    unsigned seed;
    model_array arrays[ARRAYS];
    model_graph graphs[MAX_GRAPHS];
    int graph_count, first, last; /* the selected ones, inclusive */
    tornado_plan *plan;
    bool may_reconfigure, reconfigures, limited, fuses;
    bool may_fold;        /* then it has no memory limit, as a reduction's scratch grows with the device */
    long others_bytes[2]; /* on the remote devices, before the plan was made */
} model;

SUITE_SETUP(finds_the_devices)
{
    test_devices();
}

static int pick(model *m, int count)
{
    return rand_r(&m->seed) % count;
}

/* Elements from the first one written to the last. */
static int extent(const model_task *t)
{
    return t->kind == FOLD ? t->n > 0 : t->kind == FILL_EVENS && t->n > 0 ? 2 * t->n - 1 : t->n;
}

static bool has_input(const model_task *t)
{
    return t->kind >= ADD;
}

static void choose_arguments(model *m, model_task *t)
{
    bool all = t->kind != FILL_EVENS && pick(m, 2);
    t->n = all ? LENGTH : pick(m, LENGTH / 2);
    t->out = pick(m, ARRAYS);
    t->out_at = pick(m, LENGTH - extent(t) + 1);
    t->in = pick(m, ARRAYS);
    t->in_at = pick(m, LENGTH - t->n + 1);
    t->value = pick(m, 100);
}

/* Makes it take up the whole result of the one before, as a rule. */
static void link_to_chain(model *m, model_task *t, const model_task *before)
{
    if (pick(m, 8) == 0)
        return;
    t->kind = pick(m, 6) ? ADD : pick(m, 2) && m->may_fold ? FOLD : FILL;
    t->n = LENGTH;
    t->out_at = t->in_at = 0;
    t->in = before && pick(m, 6) ? before->out : t->in;
}

static bool uses(const model_graph *g, int array)
{
    for (const model_task *t = g->tasks; t < g->tasks + g->task_count; t++)
        if (t->out == array || (has_input(t) && t->in == array))
            return true;
    return false;
}

static bool is_scratch(const model *m, const model_graph *g, int array)
{
    bool names_outputs = false, is_read = false, covered[LENGTH] = {0};
    for (int a = 0; a < ARRAYS; a++)
        names_outputs |= g->to_host[a] != UNNAMED;
    for (const model_graph *other = m->graphs; other < m->graphs + m->graph_count; other++)
        if (other != g && uses(other, array))
            return false;
    for (const model_task *t = g->tasks; t < g->tasks + g->task_count; t++) {
        for (int i = 0; has_input(t) && t->in == array && i < t->n; i++) {
            if (!covered[t->in_at + i])
                return false;
            is_read = true;
        }
        for (int i = 0; t->out == array && i < extent(t); i++) {
            if ((t->kind == FILL_EVENS || t->kind == FOLD) && !covered[t->out_at + i])
                return false;
            is_read |= t->kind == FOLD;
            covered[t->out_at + i] = true;
        }
    }
    return names_outputs && is_read && !m->arrays[array].named;
}

/* Whether one of the selected graphs names the array in this way. */
static bool is_named(const model *m, int array, bool to_host, int mode)
{
    for (int g = m->first; g <= m->last; g++)
        if ((to_host ? m->graphs[g].to_host : m->graphs[g].to_device)[array] == mode)
            return true;
    return false;
}

static void model_take(model *m, int index)
{
    model_array *a = &m->arrays[index];
    bool every = is_named(m, index, false, TORNADO_EVERY_EXECUTION);
    for (int i = 0; i < LENGTH; i++) {
        a->written[i] = false;
        if (every || (!a->held && !a->newer[i])) {
            a->content[i] = a->host[i];
            a->newer[i] = a->produced[i] = false;
        }
    }
    a->held |= is_named(m, index, false, TORNADO_FIRST_EXECUTION);
}

static void model_give(model_array *a, bool returns)
{
    for (int i = 0; i < LENGTH; i++) {
        a->newer[i] |= a->written[i];
        a->produced[i] |= a->written[i];
        if (returns && a->newer[i])
            a->host[i] = a->content[i];
        if (returns)
            a->newer[i] = a->produced[i] = false;
    }
}

static void model_execute(model *m)
{
    bool returns[ARRAYS];
    for (int a = 0; a < ARRAYS; a++) {
        model_take(m, a);
        returns[a] =
            is_named(m, a, true, TORNADO_EVERY_EXECUTION) || is_named(m, a, true, TORNADO_FIRST_EXECUTION);
    }
    for (const model_graph *g = m->graphs + m->first; g <= m->graphs + m->last; g++)
        for (const model_task *t = g->tasks; t < g->tasks + g->task_count; t++) {
            int *out = m->arrays[t->out].content + t->out_at;
            if (has_input(t))
                (t->kind == ADD ? add : fold)(out, m->arrays[t->in].content + t->in_at, t->value, t->n);
            else
                (t->kind == FILL ? fill : fill_evens)(out, t->value, t->n);
            memset(m->arrays[t->out].written + t->out_at, true, extent(t));
            memset(m->arrays[t->out].doubtful + t->out_at, m->fuses && is_scratch(m, g, t->out), extent(t));
            returns[t->out] |= t->n > 0 && g->to_host[t->out] == UNNAMED && !is_scratch(m, g, t->out);
        }
    for (int a = 0; a < ARRAYS; a++)
        model_give(&m->arrays[a], returns[a]);
}

static tornado_graph *build_graph(model *m, int index)
{
    model_graph *g = &m->graphs[index];
    tornado_graph *graph = tornado_graph_new(((char[]){'0' + index, 0}));
    g->task_count = m->fuses ? MAX_TASKS - pick(m, 2) : pick(m, MAX_TASKS + 1);
    for (int i = 0; i < g->task_count; i++) {
        model_task *t = &g->tasks[i];
        const char name[] = {'0' + i, 0};
        t->kind = pick(m, 3) ? pick(m, FOLD + m->may_fold) : ADD;
        choose_arguments(m, t);
        if (m->fuses)
            link_to_chain(m, t, i > 0 ? t - 1 : NULL);
        int *out = m->arrays[t->out].real + t->out_at;
        if (has_input(t))
            tornado_task(graph, name, t->kind == ADD ? add : fold, out, m->arrays[t->in].real + t->in_at,
                         t->value, t->n);
        else
            tornado_task(graph, name, t->kind == FILL ? fill : fill_evens, out, t->value, t->n);
    }
    for (int a = 0; a < ARRAYS; a++) {
        g->to_device[a] = pick(m, 4) ? UNNAMED : pick(m, 3);
        g->to_host[a] = pick(m, 3) ? UNNAMED : pick(m, 2) ? TORNADO_UNDER_DEMAND : pick(m, 2);
        if (g->to_device[a] != UNNAMED)
            tornado_transfer_to_device(graph, g->to_device[a], m->arrays[a].real);
        if (g->to_host[a] != UNNAMED)
            tornado_transfer_to_host(graph, g->to_host[a], m->arrays[a].real);
        m->arrays[a].named |= g->to_device[a] != UNNAMED || g->to_host[a] != UNNAMED;
    }
    return graph;
}

static tornado_device *any_device(model *m)
{
    return test_devices()->items[pick(m, test_devices()->count)];
}

static void split_somehow(model *m)
{
    tornado_device *devices[] = {any_device(m), any_device(m), any_device(m), any_device(m)};
    assert_ok(pick(m, 4) ? tornado_plan_with_split_among(m->plan, devices, 2 + pick(m, 3))
                         : tornado_plan_without_split(m->plan));
}

/* Trials would go over all back ends. The plain functions may win, and they belong to `cpu`. */
static void keep_to_test_devices(model *m)
{
    leave_out_back_ends(m->plan, "cpu");
    for (int i = 0; i < test_devices()->count; i++)
        tornado_plan_with_compiler_flags(m->plan, tornado_device_get_info(test_devices()->items[i])->backend,
                                         NULL);
}

static void upload_range(model *m, model_array *a, int first, int end)
{
    assert_ok(tornado_plan_transfer_range_to_device(m->plan, a->real, first, end - first));
    for (int i = first; i < end; i++) {
        a->content[i] = a->host[i];
        a->newer[i] = a->produced[i] = a->doubtful[i] = false;
    }
}

static void upload(model *m, model_array *a)
{
    int first = pick(m, LENGTH);
    upload_range(m, a, first, first + pick(m, LENGTH - first + 1));
}

/* With new arguments, a task may need them, which would be an error. */
static void replace_doubtful(model *m)
{
    for (model_array *a = m->arrays; a < m->arrays + ARRAYS; a++)
        if (memchr(a->doubtful, true, LENGTH))
            upload_range(m, a, 0, LENGTH);
}

static void change_a_task(model *m)
{
    int g = pick(m, m->graph_count), i = pick(m, MAX_TASKS), next = 0;
    if (i >= m->graphs[g].task_count)
        return;
    const char name[] = {'0' + g, '.', '0' + i, 0};
    if (pick(m, 2)) {
        tornado_plan_with_task_device(m->plan, name, any_device(m));
        return;
    }
    model_task *t = &m->graphs[g].tasks[i];
    replace_doubtful(m);
    choose_arguments(m, t);
    if (m->fuses && t->kind != FILL_EVENS && pick(m, 2))
        *t = (model_task){t->kind, .out = t->out, .in = t->in, .value = t->value, .n = LENGTH};
    tornado_plan_set_arg(m->plan, name, next++, m->arrays[t->out].real + t->out_at);
    if (has_input(t))
        tornado_plan_set_arg(m->plan, name, next++, m->arrays[t->in].real + t->in_at);
    tornado_plan_set_arg(m->plan, name, next++, t->value);
    tornado_plan_set_arg(m->plan, name, next, t->n);
}

static void ask_for(model *m, model_array *a)
{
    if (!memchr(a->newer, true, LENGTH) && !(a->named && memchr(a->produced, true, LENGTH)))
        return;
    bool all = pick(m, 2);
    int first = all ? 0 : pick(m, LENGTH), end = all ? LENGTH : first + pick(m, LENGTH - first + 1);
    tornado_status status = all ? ask(m->plan, a->real)
                                : tornado_result_transfer_range_to_host(tornado_plan_result(m->plan), a->real,
                                                                        first, end - first);
    if (status == TORNADO_ERROR_NO_DATA && memchr(a->doubtful + first, true, end - first)) {
        for (int i = first; i < end; i++)
            a->host[i] = a->real[i] == a->content[i] ? a->content[i] : a->host[i];
        return;
    }
    assert_ok(status);
    for (int i = first; i < end; i++) {
        a->host[i] = a->produced[i] ? a->content[i] : a->host[i];
        a->newer[i] = false;
    }
}

static void select_graphs(model *m)
{
    bool all = pick(m, 2);
    m->first = all ? 0 : pick(m, m->graph_count);
    m->last = all ? m->graph_count - 1 : m->first;
    assert_ok(all ? tornado_plan_with_all_graphs(m->plan) : tornado_plan_with_graph(m->plan, m->first));
}

static void change_options(model *m)
{
    if (pick(m, 2))
        assert_ok(pick(m, 2) ? tornado_plan_with_batch(m->plan, "80") : tornado_plan_without_batch(m->plan));
    if (pick(m, 2)) {
        m->limited = !m->may_fold && pick(m, 2);
        assert_ok(m->limited ? tornado_plan_with_memory_limit(m->plan, "2.6kB")
                             : tornado_plan_without_memory_limit(m->plan));
    }
    if (pick(m, 2))
        assert_ok(pick(m, 2) ? tornado_plan_with_concurrent_devices(m->plan)
                             : tornado_plan_without_concurrent_devices(m->plan));
    m->reconfigures = m->may_reconfigure && pick(m, 4);
    /* Naming a device ends reconfiguration. */
    if (m->may_reconfigure && !m->reconfigures)
        tornado_plan_with_device(m->plan, any_device(m));
    if (pick(m, 2))
        split_somehow(m);
}

/* With its trials, if any. */
static void execute(model *m)
{
    remote_state *remote = remote_counters();
    remote->peak_bytes[0] = remote->peak_bytes[1] = 0;
    if (m->reconfigures)
        tornado_plan_with_dynamic_reconfiguration(m->plan, pick(m, 3), pick(m, 2));
    model_execute(m);
    if (tornado_plan_execute(m->plan) != TORNADO_OK)
        ck_abort_msg("%s\n%s", tornado_error(), tornado_plan_get_trace(m->plan));
    for (int i = 0; i < 2 && m->limited; i++)
        ck_assert_int_le(remote->peak_bytes[i] - m->others_bytes[i], LIMIT_BYTES);
}

static void change_a_value(model *m)
{
    int g = pick(m, m->graph_count), i = pick(m, MAX_TASKS);
    model_task *t = &m->graphs[g].tasks[i];
    if (i < m->graphs[g].task_count)
        tornado_plan_set_arg(m->plan, ((char[]){'0' + g, '.', '0' + i, 0}), 1 + has_input(t), ++t->value);
}

/* Often enough for its launches to be replayed, and updated. */
static void execute_again_and_again(model *m)
{
    for (int i = 0; i < 4 && !m->reconfigures; i++) {
        if (pick(m, 2))
            change_a_value(m);
        execute(m);
    }
}

static void act(model *m)
{
    model_array *a = &m->arrays[pick(m, ARRAYS)];
    int choice = pick(m, 17);
    if (choice == 0) {
        execute_again_and_again(m);
    } else if (choice < 5) {
        execute(m);
    } else if (choice < 7) {
        for (int i = pick(m, LENGTH); i < LENGTH; i += 1 + pick(m, 3))
            a->real[i] = a->host[i] = 1000 + pick(m, 1000);
    } else if (choice < 9) {
        change_a_task(m);
    } else if (choice == 9) {
        ask_for(m, a);
    } else if (choice == 10) {
        select_graphs(m);
    } else if (choice == 11) {
        upload(m, a);
    } else if (choice == 12) {
        assert_ok(tornado_plan_with_warm_up_iterations(m->plan, pick(m, 3)));
    } else if (choice == 13) {
        assert_ok(pick(m, 2) ? tornado_plan_free_device_memory(m->plan) : tornado_plan_reset_device(m->plan));
    } else if (m->fuses && choice < 16 && pick(m, 4)) {
        assert_ok(pick(m, 4) ? tornado_plan_with_fusion(m->plan) : tornado_plan_without_fusion(m->plan));
    } else if (choice == 14) {
        change_options(m);
    } else if (choice == 15) {
        split_somehow(m);
    } else {
        tornado_plan_with_device(m->plan, any_device(m));
    }
}

static void try_seed(unsigned seed)
{
    model m = {.seed = seed,
               .may_fold = seed % 3 == 0,
               .fuses = seed % FUSING_STRIDE == 0 || getenv("TORNADO_TEST_FUSION")};
    tornado_graph *graphs[MAX_GRAPHS + 1] = {0};
    for (int a = 0; a < ARRAYS; a++) {
        for (int i = 0; i < LENGTH; i++)
            m.arrays[a].host[i] = -pick(&m, 1000);
        m.arrays[a].real = tornado_array_copy(m.arrays[a].host, LENGTH);
    }
    m.graph_count = m.fuses && pick(&m, 4) ? 1 : 1 + pick(&m, MAX_GRAPHS);
    m.last = m.graph_count - 1;
    for (int g = 0; g < m.graph_count; g++)
        graphs[g] = build_graph(&m, g);
    for (int i = 0; i < 2; i++)
        m.others_bytes[i] = remote_counters()->live_bytes[i];
    m.plan = plan_of_list(graphs);
    remote_counters()->leaders_run_ahead = seed % 3 == 0;
    m.may_reconfigure = seed % 4 == 0;
    keep_to_test_devices(&m);
    tornado_plan_with_device(m.plan, any_device(&m));
    if (!m.fuses) {
        tornado_plan_without_fusion(m.plan);
        change_options(&m);
    }
    for (int action = 0; action < 40; action++) {
        act(&m);
        for (const model_array *a = m.arrays; a < m.arrays + ARRAYS; a++)
            for (int i = 0; i < LENGTH; i++)
                if (a->real[i] != a->host[i])
                    ck_abort_msg("seed %u, action %d: element %d of array %td is %d, not %d", seed, action, i,
                                 a - m.arrays, a->real[i], a->host[i]);
    }
    tornado_plan_free(m.plan);
    for (int a = 0; a < ARRAYS; a++)
        tornado_array_free(m.arrays[a].real);
}

TEST(random_plans_agree_with_the_model)
{
    const char *setting = getenv("TORNADO_TEST_SEEDS");
    unsigned long seeds = setting ? strtoul(setting, NULL, 10) : 200;
    for (unsigned seed = 1; seed <= seeds; seed++)
        try_seed(seed);
}
