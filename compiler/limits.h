/* How large a task may be. Past one of these it is refused, with a message that names it: by tornado-cc if
 * one file shows it, and otherwise at run time. Passes recurse, so they also bound the stack. They may only
 * grow, as users' programs hold tasks that met them. docs/reliability.md lists them too. */
#ifndef TORNADO_COMPILER_LIMITS_H
#define TORNADO_COMPILER_LIMITS_H

enum {
    /* Of the source. */
    LIMIT_SOURCE_NESTING = 2000, /* of expressions, statements and calls together */
    LIMIT_BRACKETS = 1024,       /* open at once */
    LIMIT_TYPE_NESTING = 256,    /* of arrays, pointers, structs and unions */
    LIMIT_MEMBERS = 100000,      /* of a struct or union, with those of its members */
    LIMIT_CASES = 2000,          /* of a switch */
    LIMIT_INITIAL_VALUES = 1 << 18,

    /* Of the IR, once all calls are inlined. */
    LIMIT_STATEMENTS = 50000,
    LIMIT_NESTING = 2048, /* of statements, and of expressions */
    LIMIT_LOOP_NESTING = 64,
    LIMIT_CALL_NESTING = 200,
    LIMIT_EXPRESSION_SIZE = 1 << 20, /* as a tree, which is how some passes walk it */

    /* Of one compilation. */
    LIMIT_MEMORY_MIB = 1024,
    LIMIT_FRONT_SECONDS = 120, /* of processor time, for a whole file */

    /* These refuse nothing. */
    LIMIT_ANALYSIS_SECONDS = 5, /* of processor time; what is unproven then counts as unsafe */
    LIMIT_LAUNCH_NESTING =
        200, /* a deeper loop gets no launch, as the host's part runs on the user's stack */
};

#endif
