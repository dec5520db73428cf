/* Amounts of memory, as people type them. */
#ifndef TORNADO_CORE_BASE_SIZE_H
#define TORNADO_CORE_BASE_SIZE_H

#include <stdint.h>
#include <tornado/status.h>

/* "512MB", "1.5 gb", "64KiB", in any locale. A kB is 1000 bytes, and a KiB 1024. Never gives 0. */
tornado_status size_parse(const char *text, uint64_t *bytes);
/* Likewise, and "0" or "off" gives 0. A variable that is unset, or a failure, leaves `*bytes` as it is. */
tornado_status size_from_environment(const char *variable, uint64_t *bytes);

#endif
