#include "compiler/emit/dialect.h"

#define SCALARS(boolean, signed_byte, unsigned_byte, unsigned_short, unsigned_int, signed_long,              \
                unsigned_long)                                                                               \
    {[IR_BOOL] = (boolean),       [IR_I8] = (signed_byte),     [IR_U8] = (unsigned_byte),                    \
     [IR_I16] = "short",          [IR_U16] = (unsigned_short), [IR_I32] = "int",                             \
     [IR_U32] = (unsigned_int),   [IR_I64] = (signed_long),    [IR_U64] = (unsigned_long),                   \
     [IR_F16] = (unsigned_short), [IR_F32] = "float",          [IR_F64] = "double"}
#define C_SCALARS                                                                                            \
    SCALARS("_Bool", "signed char", "unsigned char", "unsigned short", "unsigned", "long", "unsigned long")
#define GNU_BIT_COUNTS                                                                                       \
    [IR_POPCOUNT] = "return __builtin_popcount$l(($U)a);",                                                   \
    [IR_CLZ] = "return a ? __builtin_clz$l(($U)a) - $p : $w;",                                               \
    [IR_CTZ] = "return a ? __builtin_ctz$l(a) : $w;"
#define BOTH(call) {call, call}

/* Builtins stand in for headers, which would take longer to compile than a kernel does. */
static const dialect host_c = {
    .strict_math = "#pragma STDC FP_CONTRACT OFF",
    .helper = "static inline __attribute__((always_inline))",
    .spaces = {[IR_CONSTANT] = "static const "},
    .no_alias = "restrict ",
    .scalars = C_SCALARS,
    .long_suffix = "L",
    .positions = {"group_id[$x]", "0", "groups[$x]"},
    .axes = {"0", "1", "2"},
    .hints = {[IR_UNROLL] = "#pragma GCC unroll $x",
              [IR_NO_UNROLL] = "#pragma GCC unroll 1",
              [IR_VECTORISE] = "INDEPENDENT"},
    .hint_macros = "#ifdef __clang__\n"
                   "#define INDEPENDENT _Pragma(\"clang loop vectorize(assume_safety)\")\n"
                   "#else\n"
                   "#define INDEPENDENT _Pragma(\"GCC ivdep\")\n"
                   "#endif",
    .rarely = "__builtin_expect($x, 0)",

    .math = "__builtin_$x$f",
    .division_traps = true,
    .operations =
        {
            GNU_BIT_COUNTS,
            /* The builtins are calls into libm, which no compiler vectorises. */
            [IR_FMIN] = "return (a < b) | (b != b) ? a : b;",
            [IR_FMAX] = "return (a > b) | (b != b) ? a : b;",
            [IR_EXP10] = "extern $T exp10$f($T);\nreturn exp10$f(a);",
            /* Threads would race to write signgam. */
            [IR_LGAMMA] = "extern $T lgamma$f_r($T, int *);\nint sign;\nreturn lgamma$f_r(a, &sign);",
        },
    .from_half = "union { unsigned short bits; _Float16 value; } h = {a};\nreturn h.value;",
    .f32_to_half = "union { _Float16 value; unsigned short bits; } h = {a};\nreturn h.bits;",

    .max_lanes = IR_MAX_LANES,
    .vector_definition = "typedef $x $t __attribute__((vector_size($b)));",
    .pack = "($T){$x}",
    .lane = "[$x]",
    .convert = "__builtin_convertvector($x, $T)",
    .reinterpret = "(($T)($x))",

    .atomics =
        {
            [IR_ATOMIC_ADD] = BOTH("__atomic_fetch_add(p, v, __ATOMIC_RELAXED)"),
            [IR_ATOMIC_AND] = BOTH("__atomic_fetch_and(p, v, __ATOMIC_RELAXED)"),
            [IR_ATOMIC_OR] = BOTH("__atomic_fetch_or(p, v, __ATOMIC_RELAXED)"),
            [IR_ATOMIC_XOR] = BOTH("__atomic_fetch_xor(p, v, __ATOMIC_RELAXED)"),
            [IR_ATOMIC_EXCHANGE] = BOTH("__atomic_exchange_n(p, v, __ATOMIC_RELAXED)"),
            [IR_ATOMIC_COMPARE_EXCHANGE] = BOTH("__sync_val_compare_and_swap(p, expected, v)"),
        },
    .atomic_read = BOTH("__atomic_load_n(p, __ATOMIC_RELAXED)"),
};

static const dialect opencl_c = {
    .strict_math = "#pragma OPENCL FP_CONTRACT OFF",
    .enable_fp64 = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable",
    .enable_atomics_64 = "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable",
    .helper = "static inline",
    .spaces = {[IR_LOCAL] = "__local ", [IR_CONSTANT] = "__constant "},
    .pointers = {[IR_LOCAL] = "__local ", [IR_CONSTANT] = "__constant ", [IR_GLOBAL] = "__global "},
    .no_alias = "restrict ",
    .scalars = SCALARS("bool", "char", "uchar", "ushort", "uint", "long", "ulong"),
    .long_suffix = "L",
    .positions = {"get_group_id($x)", "get_local_id($x)", "get_num_groups($x)"},
    .axes = {"0", "1", "2"},
    .hints = {[IR_UNROLL] = "#pragma unroll",
              [IR_NO_UNROLL] = "#pragma unroll 1",
              [IR_OVERLAP] = "#pragma unroll 8"},
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",

    .math = "$x",
    .has_min_max = true,
    .nvidia_macro = "__NV_CL_C_VERSION",
    .division_traps = true,
    .operations =
        {
            [IR_POPCOUNT] = "return popcount(a);",
            [IR_CLZ] = "return clz(a);",
            [IR_CTZ] = "return popcount(($U)(~a & (($U)a - 1)));",
        },
    .from_half = "return vload_half(0, (const half *)&a);",
    .f32_to_half = "ushort bits;\nvstore_half_rte(a, 0, (half *)&bits);\nreturn bits;",

    .max_lanes = 16,
    .pack = "(($T)($x))",
    .splat = "(($T)($x))",
    .lane = ".s$x",
    .hex_lanes = true,
    .convert = "convert_$T($x)",
    .reinterpret = "as_$T($x)",
    .has_vector_math = true,

    .atomics =
        {
            [IR_ATOMIC_ADD] = {"atomic_add(p, v)", "atom_add(p, v)"},
            [IR_ATOMIC_MIN] = {"atomic_min(p, v)", NULL},
            [IR_ATOMIC_MAX] = {"atomic_max(p, v)", NULL},
            [IR_ATOMIC_AND] = {"atomic_and(p, v)", NULL},
            [IR_ATOMIC_OR] = {"atomic_or(p, v)", NULL},
            [IR_ATOMIC_XOR] = {"atomic_xor(p, v)", NULL},
            [IR_ATOMIC_EXCHANGE] = {"atomic_xchg(p, v)", "atom_xchg(p, v)"},
            [IR_ATOMIC_COMPARE_EXCHANGE] = {"atomic_cmpxchg(p, expected, v)", "atom_cmpxchg(p, expected, v)"},
        },
    /* OpenCL 1.2 has no atomic load, and a plain one is a race. */
    .atomic_read = {"atomic_or(p, 0u)", "atom_add(p, 0uL)"},
};

/* For NVRTC, with no headers. Only a flag can forbid fused multiply-add. */
static const dialect cuda_c = {
    .helper = "static __device__ __forceinline__",
    .spaces = {[IR_LOCAL] = "__shared__ ", [IR_CONSTANT] = "static __device__ const "},
    .no_alias = "__restrict__ ",
    .scalars = SCALARS("bool", "signed char", "unsigned char", "unsigned short", "unsigned", "long long",
                       "unsigned long long"),
    .long_suffix = "LL",
    .positions = {"blockIdx.$x", "threadIdx.$x", "gridDim.$x"},
    .axes = {"x", "y", "z"},
    .hints = {[IR_UNROLL] = "#pragma unroll",
              [IR_NO_UNROLL] = "#pragma unroll 1",
              [IR_OVERLAP] = "#pragma unroll 8"},
    .barrier = "__syncthreads();",

    .math = "$x$f",
    .has_min_max = true,
    .nvidia_macro = "",
    .operations =
        {
            [IR_POPCOUNT] = "return __popc$l(($U)a);",
            [IR_CLZ] = "return __clz$l(($U)a) - $p;",
            [IR_CTZ] = "return a ? __ffs$l(a) - 1 : $w;",
        },
    .from_half = "float value;\nasm(\"cvt.f32.f16 %0, %1;\" : \"=f\"(value) : \"h\"(a));\nreturn value;",
    .f32_to_half = "$T bits;\nasm(\"cvt.rn.f16.f32 %0, %1;\" : \"=h\"(bits) : \"f\"(a));\nreturn bits;",
    .f64_to_half = "$T bits;\nasm(\"cvt.rn.f16.f64 %0, %1;\" : \"=h\"(bits) : \"d\"(a));\nreturn bits;",

    .max_lanes = 16,
    .vector_definition = "struct __attribute__((aligned($b), may_alias)) $t { $x s[$n]; };",
    .vectors_may_alias = true,
    .pack = "$T{{$x}}",
    .lane = ".s[$x]",

    .atomics =
        {
            [IR_ATOMIC_ADD] = BOTH("atomicAdd(p, v)"),
            [IR_ATOMIC_MIN] = BOTH("atomicMin(p, v)"),
            [IR_ATOMIC_MAX] = BOTH("atomicMax(p, v)"),
            [IR_ATOMIC_AND] = BOTH("atomicAnd(p, v)"),
            [IR_ATOMIC_OR] = BOTH("atomicOr(p, v)"),
            [IR_ATOMIC_XOR] = BOTH("atomicXor(p, v)"),
            [IR_ATOMIC_EXCHANGE] = BOTH("atomicExch(p, v)"),
            [IR_ATOMIC_COMPARE_EXCHANGE] = BOTH("atomicCAS(p, expected, v)"),
        },
    .atomic_read = BOTH("*(volatile $T *)p"),
    .enable_f64_add = "#if __CUDA_ARCH__ < 600\n"
                      "static __device__ double atomicAdd(double *p, double v)\n{\n"
                      "    unsigned long long *bits = (unsigned long long *)p, found = *(volatile long long "
                      "*)p, expected;\n"
                      "    do {\n"
                      "        expected = found;\n"
                      "        found = atomicCAS(bits, expected, "
                      "__double_as_longlong(__longlong_as_double(expected) + v));\n"
                      "    } while (found != expected);\n"
                      "    return __longlong_as_double(found);\n}\n"
                      "#endif",
    .adds_floats = true,
    .has_subgroups = true,
};

/* For Vitis HLS, which replaces the functions of math.h by circuits, and has no _Float16. See also hls.c. */
static const dialect hls_c = {
    .includes = "#include <math.h>",
    .helper = "static inline",
    .spaces = {[IR_CONSTANT] = "static const "},
    .no_alias = "",
    .scalars = C_SCALARS,
    .long_suffix = "L",

    .math = "$x$f",
    .operations = {GNU_BIT_COUNTS, [IR_EXP10] = "return pow$f(10, a);"},
    .from_half = "union { unsigned bits; float value; } f = {(a & 0x7fffu) << 13};\n"
                 "if (f.bits < 0x800000)\n"
                 "    f.value = (a & 0x3ff) * 0x1p-24f;\n"
                 "else\n"
                 "    f.bits += f.bits < 0xf800000 ? 0x38000000 : 0x70000000;\n"
                 "f.bits |= (a & 0x8000u) << 16;\n"
                 "return f.value;",
    /* Adding a half to a small value leaves it rounded in the low bits. */
    .f32_to_half = "union { float value; unsigned bits; } f = {a};\n"
                   "unsigned sign = f.bits >> 16 & 0x8000, size = f.bits &= 0x7fffffff;\n"
                   "if (size >= 0x477ff000)\n"
                   "    return sign | (size > 0x7f800000 ? 0x7e00 | (size >> 13 & 0x3ff) : 0x7c00);\n"
                   "if (size >= 0x38800000)\n"
                   "    return sign | (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;\n"
                   "f.value += 0.5f;\n"
                   "return sign | (f.bits - 0x3f000000);",
    .max_lanes = 1,
};

const dialect *const emit_dialects[] = {
    [JIT_HOST_C] = &host_c, [JIT_OPENCL_C] = &opencl_c, [JIT_CUDA_C] = &cuda_c, [JIT_HLS_C] = &hls_c};
