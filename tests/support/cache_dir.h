/* Keeps tests away from the user's cache, and from what earlier tests left in theirs. */
#ifndef TORNADO_TESTS_CACHE_DIR_H
#define TORNADO_TESTS_CACHE_DIR_H

/* Points TORNADO_CACHE_DIR at a temporary directory, which lasts until the process exits. */
void cache_dir_create(void);
void cache_dir_empty(void);

#endif
