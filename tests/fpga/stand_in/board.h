/* The stand-in for a card, lib/board.c, as tests see it. */
#ifndef TORNADO_TESTS_FPGA_BOARD_H
#define TORNADO_TESTS_FPGA_BOARD_H

#include <stdint.h>

enum {
    BOARD_COUNT = 2,
    BOARD_BANKS = 4,
};

#define BOARD_PLATFORM "stand_in_card"

/* For all cards together. Tests may set the first four. */
typedef struct board_state {
    int next_run_state;  /* an ert_cmd_state for the next run to end in, without running; or 0 */
    int failing_syncs;   /* this many of the next ones fail */
    int failing_loads;   /* likewise */
    uint64_t bank_bytes; /* room in each bank */
    int loads, runs;
    uint64_t bytes_to_device, bytes_from_device;
} board_state;

#endif
