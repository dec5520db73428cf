// As main.c, through the macros that C++ has other definitions of.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <tornado.h>
#include <tornado/types.h>
#include <vector>

#include "matmul.h"

#define REQUIRE(condition) require(condition, #condition)

static void require(bool holds, const char *condition)
{
    if (!holds) {
        std::fprintf(stderr, "not so: %s\n%s\n", condition, tornado_error());
        std::exit(1);
    }
}

static int add_to_first(const tornado_library_call *call)
{
    *static_cast<float *>(call->arguments[0]) += *static_cast<float *>(call->arguments[1]);
    return 0;
}

template <typename T> static void check_arrays()
{
    const T *values = tornado_array_of(T, 1, 2.0, 3L);
    T *joined =
        tornado_array_concat(values, tornado_array_slice(values, 1, 1), tornado_array_copy(values, 1));
    tornado_array_fill(joined + 4, 9);
    REQUIRE(std::vector<T>(joined, joined + tornado_array_length(joined)) == std::vector<T>({1, 2, 3, 2, 9}));
}

int main()
{
    check_arrays<int>();
    check_arrays<double>();
    REQUIRE(tornado_float2_sum(tornado_float2_of(1, 2)) == 3);

    const std::size_t n = 16;
    std::vector<float> a(n * n), expected(n * n);
    for (std::size_t i = 0; i < n * n; i++)
        a[i] = static_cast<float>(i / n * (i % n) % 3 + 1);
    matmul(a.data(), a.data(), expected.data(), n);
    const float *in = tornado_array_wrap(a.data(), a.size());
    auto c = tornado_array_new(float, n *n), other = tornado_array_new(float, n *n);
    auto run = [&] { return tornado_run(::matmul, in, in, c, n); };
    REQUIRE(run() == TORNADO_OK && std::equal(expected.begin(), expected.end(), c));

    tornado_graph *graph = tornado_graph_new("g");
    tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, in);
    tornado_task(graph, "product", &matmul, in, in, nullptr, 0);
    tornado_library_task(graph, "add", "cpu", add_to_first, nullptr, TORNADO_INOUT(other), 0.5f);
    tornado_transfer_to_host(graph, TORNADO_UNDER_DEMAND, other);
    std::unique_ptr<tornado_plan, void (*)(tornado_plan *)> plan(
        tornado_plan_new(tornado_graph_snapshot(graph)), tornado_plan_free);
    tornado_plan_with_device(plan.get(), tornado_device_find("cpu"));
    tornado_plan_set_arg(plan.get(), "g.product", 2, other);
    tornado_plan_set_arg(plan.get(), "g.product", 3, n);
    REQUIRE(tornado_plan_execute(plan.get()) == TORNADO_OK);
    REQUIRE(tornado_result_transfer_to_host(tornado_plan_result(plan.get()), other) == TORNADO_OK);
    REQUIRE(tornado_result_metric(tornado_plan_result(plan.get()), TORNADO_SEQUENTIAL_LOOPS) == 0);
    expected[0] += 0.5f;
    REQUIRE(std::equal(expected.begin(), expected.end(), other));
    std::printf("scale %g\n", c[0] / n);
}
