"""One workload under torch.compile, as a child of tornado-bench.

Arguments: the workload's "PLACE = EXPRESSION", then NAME=VALUE for each dimension and NAME:TYPE:COUNT for each
array. File descriptor 3 holds the arrays, end to end. Once the result is there too, this prints "ready"; or
else "skip REASON". Then each line of input is answered with the seconds of one run.
"""

import mmap
import os
import sys
from typing import Any, TextIO

ARRAYS_FILE = 3


def read_arguments(torch: Any, words: list[str]) -> tuple[dict[str, int], dict[str, Any]]:
    """The dimensions, and the arrays as tensors over the shared file."""
    shared = mmap.mmap(ARRAYS_FILE, 0)
    dimensions, arrays, offset = {}, {}, 0
    for word in words:
        if "=" in word:
            name, value = word.split("=")
            dimensions[name] = int(value)
        else:
            name, kind, count = word.split(":")
            arrays[name] = torch.frombuffer(
                shared, dtype=getattr(torch, kind), count=int(count), offset=offset
            )
            offset += arrays[name].nbytes
    return dimensions, arrays


def measure(torch: Any, statement: str, words: list[str], answers: TextIO) -> None:
    torch.backends.cudnn.allow_tf32 = False
    dimensions, on_host = read_arguments(torch, words)
    arrays = {name: array.cuda() for name, array in on_host.items()}
    place, expression = statement.split(" = ", 1)
    names = {"torch": torch, **dimensions}
    function = eval(f"lambda {', '.join(arrays)}: {expression}", names)
    function = torch.compile(function, fullgraph=True, dynamic=False)
    function(*arrays.values())

    # Replayed as a graph, it has no Python between the two events.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = function(*arrays.values())
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))

    def run() -> float:
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1e3

    run()
    destination = eval(place, names, arrays)
    destination.copy_(result.reshape(destination.shape))
    for name, array in arrays.items():
        on_host[name].copy_(array)
    print("ready", file=answers)
    for _ in sys.stdin:
        print(run(), file=answers)


def main() -> None:
    # What PyTorch and its compilers print must not pass for an answer.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    # Several of these processes compile at once, with a kernel or two each.
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
    try:
        import torch
    except ImportError as error:
        print("skip", error, file=answers)
        return
    if torch.cuda.is_available():
        measure(torch, sys.argv[1], sys.argv[2:], answers)
    else:
        print("skip PyTorch finds no GPU", file=answers)


if __name__ == "__main__":
    main()
