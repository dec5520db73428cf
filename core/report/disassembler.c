/* SPIRV-Tools is megabytes of C++, so it is a module of its own, which the core loads to print a kernel. */
#include <spirv-tools/libspirv.h>
#include <string.h>

#include "core/report/listing.h"

__attribute__((visibility("default"))) char *tornado_spirv_disassemble(const uint32_t *words, size_t count)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_0);
    spv_text text = NULL;
    spv_diagnostic problem = NULL;
    spvBinaryToText(context, words, count,
                    SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_COMMENT |
                        SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES,
                    &text, &problem);
    char *copy = text ? strndup(text->str, text->length) : problem ? strdup(problem->error) : NULL;
    spvTextDestroy(text);
    spvDiagnosticDestroy(problem);
    spvContextDestroy(context);
    return copy;
}
