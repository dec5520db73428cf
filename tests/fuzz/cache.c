/* The cache's entries, and the payloads behind their checksums. Damage is a miss, and never another content.
 */
#include <glob.h>
#include <time.h>

#include "core/trials/knobs.h"
#include "core/trials/winners.h"
#include "support/process.h"
#include "tests/fuzz/target.h"

static const char payload[] = "a payload that the input doesn't know";

/* Of a sound entry. */
static pl_bytes content;
static pl_path path;

static void make_entry(disk_key key)
{
    disk_store_put("sample", key, payload, sizeof payload);
    glob_t found;
    REQUIRE(glob("cache/*/sample*", 0, NULL, &found) == 0 && realpath(found.gl_pathv[0], path.text));
    globfree(&found);
    REQUIRE(pl_file_read(path.text, &content, &(tornado_pl_error){0}) == TORNADO_PL_OK);
}

/* The input is the entry's size, and the bits to flip in it: so a short input gets past the first checks. */
static void read_entry(const uint8_t *bytes, size_t count)
{
    const disk_key key = {1, 2};
    if (!content.start)
        make_entry(key);
    uint8_t *damaged = malloc(count + 1);
    REQUIRE(damaged);
    for (size_t i = 0; i < count; i++)
        damaged[i] = bytes[i] ^ (i < content.count ? content.start[i] : 0);
    bool is_sound = count == content.count && memcmp(damaged, content.start, count) == 0;
    fuzz_write_file(path.text, damaged, count);
    free(damaged);

    size_t size = 0;
    void *found = disk_store_get("sample", key, &size);
    REQUIRE(found ? size == sizeof payload && memcmp(found, payload, size) == 0 : !is_sound);
    free(found);
}

/* The input is a list of winners, which stand for devices or tunings. */
static void read_winners(const uint8_t *bytes, size_t count)
{
    const disk_key key = {3, 4};
    /* Each has a size, a time and a number. Times count from now, or few would be recent enough to matter. */
    uint64_t(*records)[3] = calloc(count / sizeof *records + 1, sizeof *records);
    REQUIRE(records);
    memcpy(records, bytes, count);
    for (size_t i = 0; i < count / sizeof *records; i++)
        records[i][1] += time(NULL);
    uint64_t size = records[0][0];
    disk_store_put("choice", key, records, count);
    free(records);

    int winner = winners_find(key, size);
    REQUIRE(winner >= -1);
    if (winner >= 0) {
        jit_tuning tuning = tuning_of_number(winner), again;
        tuning_text spelled = tuning_spell(tuning);
        REQUIRE(tuning_read((excerpt){spelled.text, strlen(spelled.text)}, &again) == TORNADO_OK);
        REQUIRE(is_same_tuning(tuning, again) && tuning_number(tuning) <= winner);
    }
    winners_save(key, size, 5);
    REQUIRE(winners_find(key, size) == 5);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    read_entry(bytes, count);
    read_winners(bytes, count);
    return 0;
}
