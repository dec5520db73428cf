/* The ptx plugin's compiler, which needs no GPU. */
#include <stdlib.h>
#include <unistd.h>

#include "plugins/ptx/compiler.h"
#include "tests/plugins/rig.h"
#include "tests/support/compile_only.h"

static ptx_compiler *compiler;

SUITE_SETUP(open_compiler)
{
    suite_share_process();
    if (ptx_compiler_open(NEWEST_DRIVER, 80, &compiler, rig_error()) != TORNADO_PL_OK)
        suite_skip("%s", rig_error()->message);
}

static tornado_pl_source source_of(const char *text)
{
    return (tornado_pl_source){.size = sizeof(tornado_pl_source),
                               .format = TORNADO_PL_CUDA_C,
                               .bytes = text,
                               .byte_count = strlen(text)};
}

static ptx_image compile(int architecture, bool strict_math)
{
    tornado_pl_source source =
        source_of("extern \"C\" __global__ void k(float *a) { a[0] = sqrtf(a[1] * a[2] + a[3]) / a[4]; }");
    source.strict_math = strict_math;
    source.flags = strict_math ? "--fmad=true -fmad true" : "-std=c++14 --ftz=false";
    ptx_image image;
    ck_assert_msg(ptx_compile(compiler, &source, architecture, &image, rig_error()) == TORNADO_PL_OK, "%s",
                  rig_error()->message);
    return image;
}

TEST(gives_a_cubin_for_a_known_architecture)
{
    ptx_image image = compile(80, false);
    ck_assert(!image.is_ptx);
    ck_assert_mem_eq(image.bytes, "\177ELF", 4);
    free(image.bytes);
}

TEST_LOOP(gives_exact_ptx_for_an_unknown_architecture, 2)
{
    ptx_image image = compile(81, _i);
    ck_assert(image.is_ptx);
    assert_contains(image.bytes, ".target sm_80");
    assert_contains(image.bytes, "div.rn.f32");
    assert_contains(image.bytes, "sqrt.rn.f32");
    assert_contains(image.bytes, _i ? "mul.rn.f32" : "fma.rn.f32");
    assert_lacks(image.bytes, ".ftz");
    free(image.bytes);
}

TEST(refuses_each_spelling_of_fast_math)
{
    static const char *const flags[] = {"--ftz=true", "-ftz true", "--prec-div false", "-use_fast_math"};
    tornado_pl_source source = source_of("");
    ptx_image image;
    for (int i = 0; i < COUNT_OF(flags); i++) {
        source.flags = flags[i];
        ck_assert_int_eq(ptx_compile(compiler, &source, 80, &image, rig_error()), TORNADO_PL_FAILED);
        assert_contains(rig_error()->message, "would change results");
    }
}

TEST(a_users_file_finds_the_toolkits_headers)
{
    if (access("/usr/local/cuda/include/cuda_fp16.h", R_OK) != 0)
        SKIP("there is no toolkit beside NVRTC");
    tornado_pl_source source = source_of("#include <cuda_fp16.h>\n__global__ void k(__half *a) { *a = 1; }");
    source.path = "k.cu";
    ptx_image image;
    ck_assert_msg(ptx_compile(compiler, &source, 80, &image, rig_error()) == TORNADO_PL_OK, "%s",
                  rig_error()->message);
    free(image.bytes);
}

TEST(says_why_no_nvrtc_will_do)
{
    ptx_compiler *other;
    ck_assert_int_eq(ptx_compiler_open(NEWEST_DRIVER, 20, &other, rig_error()), TORNADO_PL_UNAVAILABLE);
    assert_contains(rig_error()->message, "compute capability 2.0");
    ck_assert_int_eq(ptx_compiler_open(10, 80, &other, rig_error()), TORNADO_PL_UNAVAILABLE);
    assert_contains(rig_error()->message, "the driver is for CUDA 10");
}

TEST(names_an_nvrtc_that_is_newer_than_the_driver)
{
    ptx_compiler *other;
    int release = ptx_compiler_release(compiler);
    if (ptx_compiler_open(release - 1, 80, &other, rig_error()) == TORNADO_PL_OK || release == 11) {
        ptx_compiler_close(other);
        SKIP("the oldest NVRTC here isn't the newest, or is of CUDA 11");
    }
    assert_contains(rig_error()->message, "is newer than the driver");
}
