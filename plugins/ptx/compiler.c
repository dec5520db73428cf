#include "plugins/ptx/compiler.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "plugins/ptx/cuda_api.h"
#include "plugins/ptx/locate.h"
#include "support/log.h"
#include "support/words.h"

enum {
    OLDEST_RELEASE = 11,
    NEWER_RELEASES = 3, /* than the driver, which are looked for only to name them */
};

struct ptx_compiler {
    int release; /* the major version */
    char path[PATH_MAX];
    struct stat file;

    pthread_mutex_t lock; /* held while the rest is filled, for the first compilation */
    nvrtc_api api;
    void *library;
    void *builtins;
    int major, minor;
    int architectures[128];
    int architecture_count;
};

/* Finding */

static bool take_file(void *context, const char *path)
{
    ptx_compiler *compiler = context;
    snprintf(compiler->path, sizeof compiler->path, "%s", path);
    return stat(path, &compiler->file) == 0 && S_ISREG(compiler->file.st_mode);
}

static bool ask_loader(ptx_compiler *compiler, const char *file, int flags)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE | flags);
    if (!library)
        return false;
    struct link_map *map;
    bool found = dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0 && take_file(compiler, map->l_name);
    dlclose(library);
    return found;
}

/* One that the program has loaded comes first. One that only the loader's cache knows must be loaded now. */
static bool find(ptx_compiler *compiler, int release)
{
    char file[32];
    snprintf(file, sizeof file, "libnvrtc.so.%d%s", release, release == 11 ? ".2" : "");
    compiler->release = release;
    return ask_loader(compiler, file, RTLD_NOLOAD) || ptx_visit_places(file, take_file, compiler) ||
           ask_loader(compiler, file, 0);
}

/* A release after 13 may have dropped more, which its first compilation then tells. */
static int oldest_architecture(int release)
{
    return release >= 13 ? 75 : release == 12 ? 50 : 35;
}

static tornado_pl_status too_old(const ptx_compiler *compiler, int architecture, tornado_pl_error *error)
{
    return pl_fail(error, TORNADO_PL_UNAVAILABLE,
                   "%s can't compile for compute capability %d.%d: install an older NVRTC", compiler->path,
                   architecture / 10, architecture % 10);
}

static tornado_pl_status choose(ptx_compiler *compiler, int max_major, int architecture,
                                tornado_pl_error *error)
{
    tornado_pl_status refusal = TORNADO_PL_OK;
    for (int release = max_major; release >= OLDEST_RELEASE; release--) {
        if (!find(compiler, release))
            continue;
        if (architecture >= oldest_architecture(release))
            return TORNADO_PL_OK;
        refusal = too_old(compiler, architecture, error);
    }
    PL_TRY(refusal);
    if (max_major < OLDEST_RELEASE)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE,
                       "the driver is for CUDA %d, and %d is needed: update it", max_major, OLDEST_RELEASE);
    for (int release = max_major + 1; release <= max_major + NEWER_RELEASES; release++)
        if (find(compiler, release))
            return pl_fail(error, TORNADO_PL_UNAVAILABLE,
                           "%s is newer than the driver: update that, or install the NVRTC of CUDA %d.x",
                           compiler->path, max_major);
    return pl_fail(
        error, TORNADO_PL_UNAVAILABLE,
        "found no NVRTC (libnvrtc.so) of CUDA 11.2 to %d.x: install the CUDA toolkit, or set CUDA_HOME",
        max_major);
}

tornado_pl_status ptx_compiler_open(int max_major, int architecture, ptx_compiler **out,
                                    tornado_pl_error *error)
{
    ptx_compiler *compiler = malloc(sizeof *compiler);
    if (!compiler)
        return pl_out_of_memory(error);
    *compiler = (ptx_compiler){.lock = PTHREAD_MUTEX_INITIALIZER};
    tornado_pl_status status = choose(compiler, max_major, architecture, error);
    *out = pl_keep_if_ok(compiler, status);
    return status;
}

void ptx_compiler_close(ptx_compiler *compiler)
{
    if (!compiler)
        return;
    if (compiler->builtins)
        dlclose(compiler->builtins);
    if (compiler->library)
        dlclose(compiler->library);
    pthread_mutex_destroy(&compiler->lock);
    free(compiler);
}

int ptx_compiler_release(const ptx_compiler *compiler)
{
    return compiler->release;
}

void ptx_compiler_identify(const ptx_compiler *compiler, const tornado_pl_sink *to)
{
    pl_put_file_version(&compiler->file, to);
}

/* Loading */

/* Of NVRTC's path, with its last slash. */
static int folder_length(const ptx_compiler *compiler)
{
    return (int)(strlen(compiler->path) - strlen(basename(compiler->path)));
}

static tornado_pl_status load_locked(ptx_compiler *compiler, tornado_pl_error *error)
{
#define SYMBOL(result, name, ...) PL_SYMBOL(nvrtc_api, name)
    static const pl_symbol symbols[] = {NVRTC_FUNCTIONS(SYMBOL)};
    nvrtc_api *api = &compiler->api;
    void *library = pl_library_open(compiler->path, symbols, PL_COUNT(symbols), api, error);
    if (!library)
        return TORNADO_PL_FAILED;
    if (api->nvrtcVersion(&compiler->major, &compiler->minor) != 0 ||
        api->nvrtcGetNumSupportedArchs(&compiler->architecture_count) != 0 ||
        compiler->architecture_count > (int)PL_COUNT(compiler->architectures) ||
        api->nvrtcGetSupportedArchs(compiler->architectures) != 0) {
        dlclose(library);
        return pl_fail(error, TORNADO_PL_FAILED, "%s doesn't tell its version and architectures",
                       compiler->path);
    }
    /* NVRTC asks the loader for this by name, which outside its search path works only if it's loaded. */
    char builtins[PATH_MAX + 64];
    snprintf(builtins, sizeof builtins, "%.*slibnvrtc-builtins.so.%d.%d", folder_length(compiler),
             compiler->path, compiler->major, compiler->minor);
    compiler->builtins = dlopen(builtins, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    compiler->library = library;
    return TORNADO_PL_OK;
}

static tornado_pl_status load(ptx_compiler *compiler, tornado_pl_error *error)
{
    pthread_mutex_lock(&compiler->lock);
    tornado_pl_status status = compiler->library ? TORNADO_PL_OK : load_locked(compiler, error);
    pthread_mutex_unlock(&compiler->lock);
    return status;
}

/* Compiling */

/* The newest that NVRTC knows and the device can run, or 0. */
static int nearest_architecture(const ptx_compiler *compiler, int architecture)
{
    int nearest = 0;
    for (int i = 0; i < compiler->architecture_count; i++)
        if (compiler->architectures[i] <= architecture && compiler->architectures[i] > nearest)
            nearest = compiler->architectures[i];
    return nearest;
}

/* The log, PTX and cubin are each fetched by a pair of calls. NULL if that fails. */
static char *fetch(nvrtc_program program, unsigned (*get_size)(nvrtc_program, size_t *),
                   unsigned (*get)(nvrtc_program, char *), size_t *size)
{
    char *bytes = get_size(program, size) == 0 ? calloc(*size + 1, 1) : NULL;
    if (bytes && get(program, bytes) != 0) {
        free(bytes);
        return NULL;
    }
    return bytes;
}

static tornado_pl_status run(const nvrtc_api *api, const tornado_pl_source *source, const pl_words *options,
                             ptx_image *image, tornado_pl_error *error)
{
    nvrtc_program program;
    unsigned result = api->nvrtcCreateProgram(&program, source->bytes, PL_FIELD(source, path) ?: "kernel.cu",
                                              0, NULL, NULL);
    if (result != 0)
        return pl_fail(error, result == COMPILER_OUT_OF_MEMORY ? TORNADO_PL_OUT_OF_MEMORY : TORNADO_PL_FAILED,
                       "nvrtcCreateProgram: %s", api->nvrtcGetErrorString(result));

    tornado_pl_status status = TORNADO_PL_OK;
    result = api->nvrtcCompileProgram(program, (int)options->count, (const char *const *)options->items);
    if (result != 0) {
        size_t size;
        char *log = fetch(program, api->nvrtcGetProgramLogSize, api->nvrtcGetProgramLog, &size);
        status = pl_fail(
            error, result == COMPILER_OUT_OF_MEMORY ? TORNADO_PL_OUT_OF_MEMORY : TORNADO_PL_COMPILE_FAILED,
            "%s", api->nvrtcGetErrorString(result));
        pl_describe_log(error, log);
        free(log);
    } else {
        image->bytes = image->is_ptx
                           ? fetch(program, api->nvrtcGetPTXSize, api->nvrtcGetPTX, &image->byte_count)
                           : fetch(program, api->nvrtcGetCUBINSize, api->nvrtcGetCUBIN, &image->byte_count);
        if (!image->bytes)
            status = pl_out_of_memory(error);
    }
    api->nvrtcDestroyProgram(&program);
    return status;
}

/* Users' kernels include cuda_fp16.h and the like, which nvcc finds by itself. */
static void add_toolkit_headers(const ptx_compiler *compiler, pl_words *options)
{
    char option[PATH_MAX + 64];
    snprintf(option, sizeof option, "--include-path=%.*s../include", folder_length(compiler), compiler->path);
    pl_words_add(options, option);
}

static bool is_option(const char *word, const char *name)
{
    const char *start = word + strspn(word, "-");
    return start > word && strcspn(start, "=") == strlen(name) && strncmp(start, name, strlen(name)) == 0;
}

/* Older releases refuse an option that comes twice. All keep denormals, and divide exactly, unless told not
 * to. */
static void add_flags(const tornado_pl_source *source, pl_words *options)
{
    pl_words flags = {0};
    pl_words_split(&flags, source->flags);
    bool has_standard = false;
    for (size_t i = 0; i < flags.count; i++) {
        const char *word = flags.items[i];
        has_standard |= is_option(word, "std");
        if (!source->strict_math || !is_option(word, "fmad"))
            pl_words_add(options, word);
        else if (!strchr(word, '='))
            i++;
    }
    options->out_of_memory |= flags.out_of_memory;
    pl_words_free(&flags);
    if (source->strict_math)
        pl_words_add(options, "--fmad=false");
    /* It is the default only since CUDA 12. */
    if (!has_standard)
        pl_words_add(options, "--std=c++17");
}

tornado_pl_status ptx_compile(ptx_compiler *compiler, const tornado_pl_source *source, int architecture,
                              ptx_image *image, tornado_pl_error *error)
{
    *image = (ptx_image){0};
    PL_TRY(pl_flags_check(source->flags, error));
    PL_TRY(load(compiler, error));
    int nearest = nearest_architecture(compiler, architecture);
    if (!nearest)
        return too_old(compiler, architecture, error);
    image->is_ptx = nearest != architecture;
    char target[64];
    snprintf(target, sizeof target, "--gpu-architecture=%s_%d", image->is_ptx ? "compute" : "sm", nearest);

    pl_words options = {0};
    pl_words_add(&options, target);
    pl_words_add(&options, "--disable-warnings");
    /* Leaves out the texture and runtime headers, which take most of the time for a small kernel. */
    if (compiler->major * 100 + compiler->minor >= 1204 && !PL_FIELD(source, path))
        pl_words_add(&options, "--minimal");
    add_flags(source, &options);
    if (PL_FIELD(source, path))
        add_toolkit_headers(compiler, &options);

    tornado_pl_status status = pl_words_check(&options, error);
    if (status == TORNADO_PL_OK)
        status = run(&compiler->api, source, &options, image, error);
    pl_words_free(&options);
    return status;
}
