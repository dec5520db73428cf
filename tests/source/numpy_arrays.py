"""Checks that the Python example gives NumPy's answer or refuses. It must be beside this file."""

import unittest
from typing import Any

import numpy as np
from from_source import SOURCE, Module
from numpy.typing import NDArray

N = 24
SHIFT = """
TORNADO_TASK void shift(const long *from, long *to, long by, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = from[i] + by;
}
"""
module = Module(SOURCE + SHIFT, "tasks.c", "-DREAL=float")


def matrix() -> NDArray[Any]:
    return (np.arange(N * N) % 7).astype(np.float32).reshape(N, N)


class Arrays(unittest.TestCase):
    def test_product_of_a_read_only_matrix_with_itself(self) -> None:
        a, c = matrix(), matrix()
        a.flags.writeable = False
        module.run("matmul", a, a, c, N)
        np.testing.assert_array_equal(c, a @ a)

    def test_overlapping_views_and_64_bit_integers(self) -> None:
        x = np.zeros(5, dtype=np.int64)
        by = -(2**60) - 1
        module.run("shift", x[:-1], x[1:], by, 4)
        self.assertEqual(x.tolist(), [i * by for i in range(5)])
        module.run("shift", x[:0], x[:0], 1, 0)

    def test_refusals_leave_the_output_alone(self) -> None:
        a, c, frozen = matrix(), matrix(), matrix()
        frozen.flags.writeable = False
        cases: list[tuple[str, tuple[Any, ...]]] = [
            ("'a' is a const float \\*, and can't take an array of float64", (a.astype(float), a, c, N)),
            ("array of int32", (a.astype(np.int32), a, c, N)),
            ("array of >f4", (a.astype(">f4"), a, c, N)),
            ("'b' .* C-contiguous", (a, a.T, c, N)),
            ("C-contiguous", (a, a[:, ::2], c, N)),
            ("'c' .* read-only", (a, a, frozen, N)),
            ("takes 4 arguments, not 3", (a, a, c)),
            ("takes an array, not a number", (a, 1, c, N)),
            ("doesn't fit the integer 'n'", (a, a, c, 2**32 + N)),
            ("doesn't fit the integer 'n'", (a, a, c, 2**64 + N)),
            ("tasks.c:8", (a[1:], matrix(), c, N)),
        ]
        for message, arguments in cases:
            with self.subTest(message), self.assertRaisesRegex(Exception, message):
                module.run("matmul", *arguments)
        np.testing.assert_array_equal(c, matrix())


if __name__ == "__main__":
    unittest.main()
