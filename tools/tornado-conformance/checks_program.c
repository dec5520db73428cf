/* Building programs, and refusing bad ones. */
#include "tools/tornado-conformance/check.h"
#include "tools/tornado-conformance/kernels.h"

static tornado_pl_status try_building(subject *s, tornado_pl_source source)
{
    tornado_pl_program *program;
    source.size = sizeof source;
    return CALL(s, program_create, s->device, &source, &program);
}

static tornado_pl_source c_source(subject *s, const char *text)
{
    uint32_t dialect = c_dialect_among(s->info.formats);
    if (!dialect || s->users_program)
        skip("no dialect of C is in use");
    test_program(s); /* skips if there is no compiler */
    return (tornado_pl_source){.format = dialect, .bytes = text, .byte_count = strlen(text)};
}

CHECK(builds_a_program)
{
    kernel_named(s, "scale");
}

CHECK(reads_only_as_much_source_as_an_older_library_has)
{
    tornado_pl_source source = test_source(s);
    source.size = offsetof(tornado_pl_source, path);
    memset((char *)&source + source.size, '?', sizeof source - source.size);
    s->plugin->program_destroy(build_program(s, &source));
}

CHECK(names_a_missing_kernel)
{
    tornado_pl_program *program = test_program(s);
    tornado_pl_kernel *kernel;
    require_refusal(CALL(s, kernel_get, program, "absent", &kernel), "kernel_get of an absent kernel");
    REQUIRE(strstr(said(), "absent"), "the message doesn't name the kernel: %s", said());
}

CHECK(gives_the_compilers_log)
{
    require_status(try_building(s, c_source(s, "#error on purpose\n")), TORNADO_PL_COMPILE_FAILED,
                   "program_create of an #error");
    REQUIRE(strstr(said(), "on purpose"), "the message lacks the compiler's words: %s", said());
}

CHECK(passes_flags_on_or_refuses_them)
{
    tornado_pl_source source = c_source(s, "#ifdef FLAG\n#error the flag arrived\n#endif\n");
    source.flags = " -DFLAG ";
    tornado_pl_status status = try_building(s, source);
    require_refusal(status, "program_create of an #error that a flag turns on");
    REQUIRE(status != TORNADO_PL_COMPILE_FAILED || strstr(said(), "the flag arrived"),
            "the flag was garbled: %s", said());
}

CHECK(refuses_fast_math)
{
    static const char *const flags[] = {"-ffast-math", "-cl-fast-relaxed-math", "--use_fast_math"};
    tornado_pl_source source = test_source(s);
    if (source.format == TORNADO_PL_BINARY)
        skip("a binary isn't compiled");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        source.flags = flags[i];
        REQUIRE(try_building(s, source) != TORNADO_PL_OK, "program_create accepts %s", flags[i]);
    }
}

CHECK(refuses_a_format_that_it_lacks)
{
    require_status(try_building(s, (tornado_pl_source){.format = 1U << 30, .bytes = "?", .byte_count = 1}),
                   TORNADO_PL_FAILED, "program_create of an unknown format");
}

CHECK(refuses_a_file_that_is_no_program)
{
    static const char text[] = "This is no program, whatever the name of its file may say.";
    static const uint32_t formats[] = {TORNADO_PL_BINARY, TORNADO_PL_SPIRV, TORNADO_PL_PTX};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        tornado_pl_source source = {
            .format = formats[i], .bytes = text, .byte_count = strlen(text), .path = "/prose"};
        require_refusal(try_building(s, source), "program_create of prose");
        source.bytes = "";
        source.byte_count = 0;
        require_refusal(try_building(s, source), "program_create of an empty file");
    }
}

CHECK(refuses_a_module_that_is_cut_short)
{
    if (!(s->info.formats & TORNADO_PL_SPIRV))
        skip("the device takes no SPIR-V");
    tornado_pl_source source = kernels_source(TORNADO_PL_SPIRV);
    source.path = "/short.spv";
    while (source.byte_count--)
        require_refusal(try_building(s, source), "program_create of part of a module");
}
