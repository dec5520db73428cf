#include "plugins/ptx/locate.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "plugins/common/support.h"

typedef struct search {
    const char *file;
    ptx_visitor *visit;
    void *context;
} search;

/* The library is code that we run, so no folder is taken relative to the working directory. */
static bool visit_in(const search *s, const char *folder, const char *subfolder)
{
    char path[PATH_MAX];
    return folder && folder[0] == '/' &&
           snprintf(path, sizeof path, "%s%s/%s", folder, subfolder, s->file) < (int)sizeof path &&
           s->visit(s->context, path);
}

static bool visit_search_path(const search *s)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo size, *folders = NULL;
    if (program && dlinfo(program, RTLD_DI_SERINFOSIZE, &size) == 0)
        folders = malloc(size.dls_size);
    bool is_listed = folders && dlinfo(program, RTLD_DI_SERINFOSIZE, folders) == 0 &&
                     dlinfo(program, RTLD_DI_SERINFO, folders) == 0;
    bool is_ended = false;
    for (unsigned i = 0; is_listed && !is_ended && i < folders->dls_cnt; i++)
        is_ended = visit_in(s, folders->dls_serpath[i].dls_name, "");
    free(folders);
    if (program)
        dlclose(program);
    return is_ended;
}

bool ptx_visit_places(const char *file, ptx_visitor *visit, void *context)
{
    search s = {file, visit, context};
    if (visit_search_path(&s))
        return true;
    const char *toolkits[] = {secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"), "/usr/local/cuda",
                              "/opt/cuda"};
    for (size_t i = 0; i < PL_COUNT(toolkits); i++)
        if (visit_in(&s, toolkits[i], "/lib64") || visit_in(&s, toolkits[i], "/lib"))
            return true;
    return false;
}
