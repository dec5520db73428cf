/* Sizes such as "1.5 GB". A refusal quotes the text, and a size reads back as itself. */
#include <inttypes.h>
#include <stdio.h>

#include "core/base/size.h"
#include "tests/fuzz/target.h"

static void check_size(uint64_t size)
{
    char spelled[32];
    snprintf(spelled, sizeof spelled, "%" PRIu64 " bytes", size);
    uint64_t again = 0;
    REQUIRE(size > 0 && size <= INT64_MAX);
    REQUIRE(size_parse(spelled, &again) == TORNADO_OK && again == size);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    char *text = fuzz_text(bytes, count);
    uint64_t size = 0;
    if (size_parse(text, &size) == TORNADO_OK)
        check_size(size);
    else
        REQUIRE(size == 0 && (count > 200 || strstr(tornado_error(), text)));
    free(text);
    return 0;
}
