"""A matrix product on NumPy arrays, from C that is compiled at run time. It needs only ctypes.

If Tornado is installed outside the loader's path: LD_LIBRARY_PATH=PREFIX/lib python3 from_source.py
"""

import weakref
from ctypes import CDLL, POINTER, Structure, Union, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

BOOL, SIGNED, UNSIGNED, FLOAT, ADDRESS = range(1, 6)  # tornado_kind
NUMPY_KINDS = {BOOL: "b", SIGNED: "i", UNSIGNED: "u", FLOAT: "f"}


class Payload(Union):
    _fields_ = [("bits", c_uint64), ("real", c_double)]


class Value(Structure):
    _fields_ = [("kind", c_int), ("payload", Payload), ("bytes", c_size_t)]


class Parameter(Structure):
    _fields_ = [
        ("name", c_char_p),
        ("type", c_char_p),
        ("bytes", c_size_t),
        ("element_bytes", c_size_t),
        ("kind", c_int),
        ("element_kind", c_int),
        ("is_const", c_int),
    ]


class Signature(Structure):
    _fields_ = [("parameters", POINTER(Parameter)), ("count", c_size_t), ("result", POINTER(Parameter))]


tornado = CDLL("libtornado.so.0")
tornado.tornado_error.restype = c_char_p
tornado.tornado_array_wrap_bytes.argtypes = [c_void_p, c_size_t]
tornado.tornado_array_wrap_bytes.restype = c_void_p
tornado.tornado_array_free.argtypes = [c_void_p]
tornado.tornado_module_compile.argtypes = [c_char_p, c_char_p, POINTER(c_char_p), c_size_t]
tornado.tornado_module_compile.restype = c_void_p
tornado.tornado_module_free.argtypes = [c_void_p]
tornado.tornado_module_get_signature.argtypes = [c_void_p, c_char_p]
tornado.tornado_module_get_signature.restype = POINTER(Signature)
tornado.tornado_module_run.argtypes = [c_void_p, c_char_p, POINTER(Value), c_size_t]


def require(succeeded: object) -> None:
    if not succeeded:
        raise RuntimeError(tornado.tornado_error().decode(errors="replace"))


def check_array(parameter: Parameter, array: NDArray[Any]) -> None:
    """Tornado sees only an address, so it is for us to know that C would read the same elements."""
    what = f"'{parameter.name.decode()}' is a {parameter.type.decode()}"
    kind = NUMPY_KINDS.get(parameter.element_kind)
    if not kind or array.dtype != np.dtype(f"{kind}{parameter.element_bytes}"):
        raise TypeError(f"{what}, and can't take an array of {array.dtype}")
    if not (array.flags.c_contiguous and array.flags.aligned):
        raise ValueError(f"{what}, so its array must be C-contiguous and aligned")
    if not (parameter.is_const or array.flags.writeable):
        raise ValueError(f"{what}, but its array is read-only")


def to_value(parameter: Parameter, argument: NDArray[Any] | float) -> Value:
    if isinstance(argument, np.ndarray):
        check_array(parameter, argument)
        return Value(ADDRESS, Payload(argument.ctypes.data))
    if isinstance(argument, int | np.integer) and -(2**63) <= int(argument) < 2**64:
        return Value(SIGNED if argument < 0 else UNSIGNED, Payload(int(argument)))
    return Value(FLOAT, Payload(real=argument))


def spans_of(arrays: list[NDArray[Any]]) -> dict[int, int]:
    """From start to end. Arguments may overlap, but what is wrapped may not, so such views are joined."""
    spans: dict[int, int] = {}
    start = end = 0
    for first, size in sorted((array.ctypes.data, array.nbytes) for array in arrays):
        start = first if first >= end else start
        spans[start] = end = max(end, first + size)
    return spans


class Module:
    def __init__(self, source: str, name: str, *options: str) -> None:
        words = (c_char_p * len(options))(*(option.encode() for option in options))
        self.handle = tornado.tornado_module_compile(source.encode(), name.encode(), words, len(words))
        require(self.handle)
        weakref.finalize(self, tornado.tornado_module_free, self.handle)

    def run(self, function: str, *arguments: NDArray[Any] | float) -> None:
        signature = tornado.tornado_module_get_signature(self.handle, function.encode())
        require(signature)
        parameters = signature.contents.parameters[: signature.contents.count]
        if len(arguments) != len(parameters):
            raise TypeError(f"{function} takes {len(parameters)} arguments, not {len(arguments)}")
        values = (Value * len(arguments))(*map(to_value, parameters, arguments))
        wrapped = []
        try:
            for start, end in spans_of([a for a in arguments if isinstance(a, np.ndarray)]).items():
                require(tornado.tornado_array_wrap_bytes(start, end - start))
                wrapped.append(start)
            require(tornado.tornado_module_run(self.handle, function.encode(), values, len(values)) == 0)
        finally:
            for start in wrapped:
                tornado.tornado_array_free(start)


SOURCE = """
TORNADO_TASK void matmul(const REAL *a, const REAL *b, REAL *c, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            REAL sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}
"""


def main() -> None:
    n = 256
    a, b, c = (np.full((n, n), value, dtype=np.float32) for value in (1, 2, 0))
    Module(SOURCE, "matmul.c", "-DREAL=float").run("matmul", a, b, c, n)
    print(f"c[0] = {c[0, 0]:g}")


if __name__ == "__main__":
    main()
