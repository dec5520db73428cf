/* The kernels of a program, for APIs in which a kernel is an object that holds its arguments. */
#ifndef TORNADO_PLUGINS_KERNEL_LIST_H
#define TORNADO_PLUGINS_KERNEL_LIST_H

#include <pthread.h>

#include "plugins/common/support.h"

struct tornado_pl_kernel {
    pl_handle base;
    tornado_pl_kernel *next;
    void *handle;                /* the API's */
    tornado_pl_kernel_info info; /* as the driver tells it */
    pthread_mutex_t lock;        /* held from setting its arguments until the launch is queued */
    char name[];
};

typedef struct pl_kernel_list {
    pthread_mutex_t lock;
    tornado_pl_kernel *first;
} pl_kernel_list;

#define PL_KERNEL_LIST_INIT {.lock = PTHREAD_MUTEX_INITIALIZER}

/* Fills in the handle and the info of a kernel that has its name. */
typedef tornado_pl_status pl_kernel_maker(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                          tornado_pl_error *error);

/* Makes the kernel the first time that it is asked for. `program` opens with a pl_handle. Thread-safe. */
tornado_pl_status pl_kernel_list_get(pl_kernel_list *list, tornado_pl_program *program, pl_kernel_maker *make,
                                     const char *name, tornado_pl_kernel **kernel, tornado_pl_error *error);
/* The handles are the caller's to release first. */
void pl_kernel_list_free(pl_kernel_list *list);

/* The slot kernel_info. */
PL_SLOT(pl, kernel_info);

#endif
