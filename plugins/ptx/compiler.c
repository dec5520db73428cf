#include "plugins/ptx/compiler.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugins/common/words.h"
#include "plugins/ptx/cuda_api.h"

struct ptx_compiler {
    nvrtc_api api;
    void *library;
    void *builtins;
    int major, minor;
    int architectures[128];
    int architecture_count;
};

/* The newest that NVRTC knows and the device can run, or 0. */
static int nearest_architecture(const ptx_compiler *compiler, int architecture)
{
    int nearest = 0;
    for (int i = 0; i < compiler->architecture_count; i++)
        if (compiler->architectures[i] <= architecture && compiler->architectures[i] > nearest)
            nearest = compiler->architectures[i];
    return nearest;
}

/* `folder` ends with a slash, or is empty for the loader's own search. */
static bool load(ptx_compiler *compiler, const char *folder, const char *version, int architecture,
                 tornado_pl_error *error)
{
#define SYMBOL(result, name, ...) {#name, offsetof(nvrtc_api, name)},
    static const pl_symbol symbols[] = {NVRTC_FUNCTIONS(SYMBOL)};
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%slibnvrtc.so.%s", folder, version);
    nvrtc_api *api = &compiler->api;
    compiler->library = pl_library_open(path, symbols, PL_COUNT(symbols), api, &(tornado_pl_error){0});
    if (!compiler->library)
        return false;

    if (api->nvrtcVersion(&compiler->major, &compiler->minor) != 0 ||
        api->nvrtcGetNumSupportedArchs(&compiler->architecture_count) != 0 ||
        compiler->architecture_count > (int)PL_COUNT(compiler->architectures) ||
        api->nvrtcGetSupportedArchs(compiler->architectures) != 0 ||
        !nearest_architecture(compiler, architecture)) {
        pl_describe(error, "%s can't compile for compute capability %d.%d: install an older NVRTC", path,
                    architecture / 10, architecture % 10);
        dlclose(compiler->library);
        return false;
    }
    /* NVRTC asks the loader for this by name, which outside its search path works only if it's loaded. */
    snprintf(path, sizeof path, "%slibnvrtc-builtins.so.%d.%d", folder, compiler->major, compiler->minor);
    compiler->builtins = dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    return true;
}

static bool load_from_anywhere(ptx_compiler *compiler, const char *version, int architecture,
                               tornado_pl_error *error)
{
    if (load(compiler, "", version, architecture, error))
        return true;
    const char *toolkits[] = {secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"), "/usr/local/cuda",
                              "/opt/cuda"};
    const char *folders[] = {"lib64", "lib"};
    for (size_t t = 0; t < PL_COUNT(toolkits); t++)
        for (size_t f = 0; toolkits[t] && toolkits[t][0] == '/' && f < PL_COUNT(folders); f++) {
            char folder[PATH_MAX];
            snprintf(folder, sizeof folder, "%s/%s/", toolkits[t], folders[f]);
            if (load(compiler, folder, version, architecture, error))
                return true;
        }
    return false;
}

tornado_pl_status ptx_compiler_open(int max_major, int architecture, ptx_compiler **out,
                                    tornado_pl_error *error)
{
    static const struct {
        int major;
        const char *soname_version;
    } releases[] = {{13, "13"}, {12, "12"}, {11, "11.2"}};

    ptx_compiler *compiler = calloc(1, sizeof *compiler);
    if (!compiler)
        return pl_out_of_memory(error);
    pl_describe(
        error,
        "found no NVRTC (libnvrtc.so) of CUDA 11.2 to %d.x: install the CUDA toolkit, or set CUDA_HOME",
        max_major < releases[0].major ? max_major : releases[0].major);
    for (size_t i = 0; i < PL_COUNT(releases); i++)
        if (releases[i].major <= max_major &&
            load_from_anywhere(compiler, releases[i].soname_version, architecture, error)) {
            *out = compiler;
            return TORNADO_PL_OK;
        }
    free(compiler);
    return TORNADO_PL_UNAVAILABLE;
}

void ptx_compiler_close(ptx_compiler *compiler)
{
    if (!compiler)
        return;
    if (compiler->builtins)
        dlclose(compiler->builtins);
    dlclose(compiler->library);
    free(compiler);
}

int ptx_compiler_version(const ptx_compiler *compiler)
{
    return compiler->major * 1000 + compiler->minor * 10;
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
        status = pl_fail(error, TORNADO_PL_COMPILE_FAILED, "%s\n%s", api->nvrtcGetErrorString(result),
                         log ? log : "");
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

tornado_pl_status ptx_compile(const ptx_compiler *compiler, const tornado_pl_source *source, int architecture,
                              ptx_image *image, tornado_pl_error *error)
{
    int nearest = nearest_architecture(compiler, architecture);
    *image = (ptx_image){.is_ptx = nearest != architecture};
    char target[64];
    snprintf(target, sizeof target, "--gpu-architecture=%s_%d", image->is_ptx ? "compute" : "sm", nearest);

    pl_words options = {0};
    pl_words_add(&options, target);
    pl_words_split(&options, "--ftz=false --prec-div=true --prec-sqrt=true --disable-warnings");
    pl_words_add(&options, source->strict_math ? "--fmad=false" : "--fmad=true");
    /* Leaves out the texture and runtime headers, which take most of the time for a small kernel. */
    if (ptx_compiler_version(compiler) >= 12040 && !PL_FIELD(source, path))
        pl_words_add(&options, "--minimal");
    pl_words_split(&options, source->flags);

    tornado_pl_status status = pl_words_check(&options, error);
    if (status == TORNADO_PL_OK)
        status = run(&compiler->api, source, &options, image, error);
    pl_words_free(&options);
    return status;
}
