/* The calling thread's last failure, as tornado_error returns it. Recording one allocates nothing. */
#ifndef TORNADO_CORE_BASE_ERROR_H
#define TORNADO_CORE_BASE_ERROR_H

#include <tornado/plugin.h>
#include <tornado/status.h>

enum {
    ERROR_CAPACITY = 4096 /* longer messages are cut */
};

/* Records a message and returns `status`. An argument may be tornado_error() itself. */
tornado_status fail(tornado_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts "context: " before the current message, and returns `status`. */
tornado_status fail_within(tornado_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same for a failure, with the caller's place if there is one. Passes TORNADO_OK through. */
static inline tornado_status fail_at(tornado_status status, const char *where)
{
    if (status != TORNADO_OK && where)
        fail_within(status, "%s", where);
    return status;
}

static inline tornado_status fail_out_of_memory(void)
{
    fail(TORNADO_ERROR_OUT_OF_MEMORY, "out of host memory");
    return TORNADO_ERROR_OUT_OF_MEMORY;
}

/* For a public function that was given no graph, plan or result. `where` may be NULL. */
tornado_status fail_null(const char *what, const char *where);

/* The thread's message, put aside during work whose failures the user must not see. */
typedef struct saved_message {
    char text[ERROR_CAPACITY];
} saved_message;

void message_save(saved_message *saved);
void message_restore(const saved_message *saved);

/* The first failure of several calls, or one that passes from thread to thread. Starts zeroed. */
typedef struct first_error {
    tornado_status status;
    char *message; /* NULL if there was no memory for it */
} first_error;

/* If `status` is a failure, puts `where` (unless NULL) before the thread's message, and keeps both unless an
 * earlier failure is kept. Returns `status`. */
tornado_status first_error_keep(first_error *error, tornado_status status, const char *where);
/* Makes what is kept the thread's last failure again, and returns its status. */
static inline tornado_status first_error_raise(const first_error *error)
{
    if (error->status == TORNADO_OK)
        return TORNADO_OK;
    return fail(error->status, "%s", error->message ? error->message : "no memory was left for the message");
}

/* Likewise, and leaves it empty. */
tornado_status first_error_take(first_error *error);

/* For a plugin's slot to describe its failure in. Pass what the slot returns to plugin_check, or if it
 * concerns a device, to device_check. */
tornado_pl_error *plugin_error(void);
/* What the latest slot to get it wrote there. */
const char *plugin_error_text(void);

/* Translates a slot's status. On failure, records "`who`: what the slot wrote to plugin_error()". */
tornado_status plugin_check(tornado_pl_status status, const char *who);

/* Returns from the calling function unless `call` gives TORNADO_OK. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        tornado_status try_status = (call);                                                                  \
        if (try_status != TORNADO_OK)                                                                        \
            return try_status;                                                                               \
    } while (0)

#endif
