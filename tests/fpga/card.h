/* Reaches the stand-in card from a test. */
#ifndef TORNADO_TESTS_FPGA_CARD_H
#define TORNADO_TESTS_FPGA_CARD_H

#include <dlfcn.h>
#include <tornado.h>

#include "tests/fpga/stand_in/board.h"
#include "tests/plugins/folder.h"
#include "tests/support/suite.h"

#define XCLBIN(name) (built_file("fpga/" name ".xclbin").text)

static inline board_state *card(void)
{
    ck_assert_msg(tornado_device_find("fpga"), "%s", tornado_error());
    void *shim = dlopen(built_file("fpga/stand_in/lib/libxrt_noop.so.2").text, RTLD_NOW | RTLD_NOLOAD);
    board_state *state = shim ? dlsym(shim, "board") : NULL;
    if (!state)
        suite_fail_at(__FILE__, __LINE__, "the stand-in card isn't loaded");
    return state;
}

#endif
