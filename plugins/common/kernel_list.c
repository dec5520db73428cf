#include "plugins/common/kernel_list.h"

#include <string.h>

static tornado_pl_status add(pl_kernel_list *list, tornado_pl_program *program, pl_kernel_maker *make,
                             const char *name, tornado_pl_kernel **out, tornado_pl_error *error)
{
    size_t name_bytes = strlen(name) + 1;
    tornado_pl_kernel *kernel = malloc(sizeof *kernel + name_bytes);
    if (!kernel)
        return pl_out_of_memory(error);
    *kernel = (tornado_pl_kernel){
        .base = *(const pl_handle *)program, .next = list->first, .lock = PTHREAD_MUTEX_INITIALIZER};
    memcpy(kernel->name, name, name_bytes);
    tornado_pl_status status = make(program, kernel, error);
    *out = pl_keep_if_ok(kernel, status);
    list->first = *out ?: list->first;
    return status;
}

tornado_pl_status pl_kernel_list_get(pl_kernel_list *list, tornado_pl_program *program, pl_kernel_maker *make,
                                     const char *name, tornado_pl_kernel **kernel, tornado_pl_error *error)
{
    pthread_mutex_lock(&list->lock);
    for (*kernel = list->first; *kernel && strcmp((*kernel)->name, name) != 0;)
        *kernel = (*kernel)->next;
    tornado_pl_status status = *kernel ? TORNADO_PL_OK : add(list, program, make, name, kernel, error);
    pthread_mutex_unlock(&list->lock);
    return status;
}

void pl_kernel_list_free(pl_kernel_list *list)
{
    for (tornado_pl_kernel *kernel = list->first, *next; kernel; kernel = next) {
        next = kernel->next;
        pthread_mutex_destroy(&kernel->lock);
        free(kernel);
    }
    pthread_mutex_destroy(&list->lock);
}

tornado_pl_status pl_kernel_info(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                 tornado_pl_kernel_info *info, tornado_pl_error *error)
{
    (void)program, (void)error;
    pl_return_struct(info, &kernel->info, sizeof kernel->info);
    return TORNADO_PL_OK;
}
