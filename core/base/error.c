#include "core/base/error.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char message[ERROR_CAPACITY];
static _Thread_local char plugin_message[ERROR_CAPACITY];
static _Thread_local tornado_pl_error plugin_buffer;

const char *tornado_error(void)
{
    return message;
}

tornado_status fail(tornado_status status, const char *format, ...)
{
    char text[ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
    return status;
}

tornado_status fail_within(tornado_status status, const char *format, ...)
{
    /* A long name must leave room for the cause. */
    char context[ERROR_CAPACITY / 4];
    va_list arguments;
    va_start(arguments, format);
    bool is_cut = vsnprintf(context, sizeof context, format, arguments) >= (int)sizeof context;
    va_end(arguments);
    return fail(status, "%s%s: %s", context, is_cut ? "..." : "", message);
}

tornado_status fail_null(const char *what, const char *where)
{
    fail(TORNADO_ERROR_ARGUMENT, "the %s is null", what);
    return fail_at(TORNADO_ERROR_ARGUMENT, where);
}

void message_save(saved_message *saved)
{
    memcpy(saved->text, message, strlen(message) + 1);
}

void message_restore(const saved_message *saved)
{
    memcpy(message, saved->text, strlen(saved->text) + 1);
}

tornado_status first_error_keep(first_error *error, tornado_status status, const char *where)
{
    if (status == TORNADO_OK)
        return status;
    fail_at(status, where);
    if (error->status == TORNADO_OK)
        *error = (first_error){status, strdup(tornado_error())};
    return status;
}

tornado_status first_error_take(first_error *error)
{
    if (error->status == TORNADO_OK)
        return TORNADO_OK;
    tornado_status status = first_error_raise(error);
    free(error->message);
    *error = (first_error){0};
    return status;
}

tornado_pl_error *plugin_error(void)
{
    plugin_message[0] = '\0';
    plugin_buffer = (tornado_pl_error){plugin_message, sizeof plugin_message};
    return &plugin_buffer;
}

const char *plugin_error_text(void)
{
    return plugin_message;
}

static tornado_status translate(tornado_pl_status status)
{
    switch (status) {
    case TORNADO_PL_UNAVAILABLE:
        return TORNADO_ERROR_NO_DEVICE;
    case TORNADO_PL_OUT_OF_MEMORY:
        return TORNADO_ERROR_OUT_OF_MEMORY;
    case TORNADO_PL_COMPILE_FAILED:
        return TORNADO_ERROR_COMPILE;
    case TORNADO_PL_DEVICE_LOST:
        return TORNADO_ERROR_DEVICE_LOST;
    default:
        return TORNADO_ERROR_DEVICE;
    }
}

tornado_status plugin_check(tornado_pl_status status, const char *who)
{
    if (status == TORNADO_PL_OK)
        return TORNADO_OK;
    return fail(translate(status), "%s: %s", who, plugin_message);
}
