/* The kernels of kernels.c as SPIR-V 1.0. Not from Tornado's writer, so that a failure is the plugin's. */
#include <spirv/unified1/OpenCL.std.h>
#include <spirv/unified1/spirv.h>

#include "tools/tornado-conformance/check.h"
#include "tools/tornado-conformance/kernels.h"

typedef uint32_t id;

/* The ids that are declared before the functions. */
enum {
    MATHS = 1,
    SCALE,
    LOCATE,
    ADDRESS,
    ARITHMETIC,
    GLOBAL_ID,
    GLOBAL_SIZE,
    VOID,
    INT,
    LONG,
    FLOAT,
    LONG3,
    INPUT_POINTER,
    INT_POINTER,
    FLOAT_POINTER,
    INT_KERNEL,
    FLOAT_KERNEL,
    ONE,
    FOUR,
    ALIGNMENT,
    HALF,
    FIRST_FREE_ID,
};

enum {
    VERSION_1_0 = 0x10000,
    BOUND_WORD = 3,
    BITS_OF_HALF = 0x3f000000,
};

static uint32_t words[1024];
static size_t count;

static void put(const uint32_t *items, size_t bytes)
{
    memcpy(&words[count], items, bytes);
    count += bytes / sizeof *items;
}

static void put_text(const char *text)
{
    size_t length = strlen(text) / sizeof *words + 1;
    words[count + length - 1] = 0;
    memcpy(&words[count], text, strlen(text) + 1);
    count += length;
}

static void end_instruction(size_t start)
{
    words[start] |= (count - start) << SpvWordCountShift;
}

#define PUT(...) put((const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}))
#define OP(...)                                                                                              \
    ({                                                                                                       \
        size_t start_ = count;                                                                               \
        PUT(__VA_ARGS__);                                                                                    \
        end_instruction(start_);                                                                             \
    })

static id new_id(void)
{
    return words[BOUND_WORD]++;
}

static id unary(SpvOp op, id type, id operand)
{
    id result = new_id();
    OP(op, type, result, operand);
    return result;
}

static id binary(SpvOp op, id type, id left, id right)
{
    id result = new_id();
    OP(op, type, result, left, right);
    return result;
}

static void write_head(void)
{
    static const char *const names[] = {
        [SCALE] = "scale", [LOCATE] = "locate", [ADDRESS] = "address", [ARITHMETIC] = "arithmetic"};
    PUT(SpvMagicNumber, VERSION_1_0, 0, FIRST_FREE_ID, 0);
    OP(SpvOpCapability, SpvCapabilityAddresses);
    OP(SpvOpCapability, SpvCapabilityKernel);
    OP(SpvOpCapability, SpvCapabilityInt64);
    size_t start = count;
    PUT(SpvOpExtInstImport, MATHS);
    put_text("OpenCL.std");
    end_instruction(start);
    OP(SpvOpMemoryModel, SpvAddressingModelPhysical64, SpvMemoryModelOpenCL);
    for (id kernel = SCALE; kernel <= ARITHMETIC; kernel++) {
        start = count;
        PUT(SpvOpEntryPoint, SpvExecutionModelKernel, kernel);
        put_text(names[kernel]);
        PUT(GLOBAL_ID, GLOBAL_SIZE);
        end_instruction(start);
    }
    OP(SpvOpExecutionMode, ARITHMETIC, SpvExecutionModeContractionOff);
    OP(SpvOpDecorate, GLOBAL_ID, SpvDecorationBuiltIn, SpvBuiltInGlobalInvocationId);
    OP(SpvOpDecorate, GLOBAL_SIZE, SpvDecorationBuiltIn, SpvBuiltInGlobalSize);
}

static void write_declarations(void)
{
    OP(SpvOpTypeVoid, VOID);
    OP(SpvOpTypeInt, INT, 32, 0);
    OP(SpvOpTypeInt, LONG, 64, 0);
    OP(SpvOpTypeFloat, FLOAT, 32);
    OP(SpvOpTypeVector, LONG3, LONG, 3);
    OP(SpvOpTypePointer, INPUT_POINTER, SpvStorageClassInput, LONG3);
    OP(SpvOpTypePointer, INT_POINTER, SpvStorageClassCrossWorkgroup, INT);
    OP(SpvOpTypePointer, FLOAT_POINTER, SpvStorageClassCrossWorkgroup, FLOAT);
    OP(SpvOpTypeFunction, INT_KERNEL, VOID, INT_POINTER, INT, INT);
    OP(SpvOpTypeFunction, FLOAT_KERNEL, VOID, FLOAT_POINTER, FLOAT, FLOAT);
    OP(SpvOpConstant, INT, ONE, 1);
    OP(SpvOpConstant, INT, FOUR, 4);
    OP(SpvOpConstant, INT, ALIGNMENT, 128);
    OP(SpvOpConstant, FLOAT, HALF, BITS_OF_HALF);
    OP(SpvOpVariable, INPUT_POINTER, GLOBAL_ID, SpvStorageClassInput);
    OP(SpvOpVariable, INPUT_POINTER, GLOBAL_SIZE, SpvStorageClassInput);
}

typedef struct kernel {
    id data, x, y;
    id place[3];
    id index; /* I */
} kernel;

static id along(id variable, uint32_t axis)
{
    return unary(SpvOpUConvert, INT,
                 binary(SpvOpCompositeExtract, LONG, unary(SpvOpLoad, LONG3, variable), axis));
}

static id multiply_add(id a, id b, id c)
{
    return binary(SpvOpIAdd, INT, binary(SpvOpIMul, INT, a, b), c);
}

static id parameter(id type)
{
    id result = new_id();
    OP(SpvOpFunctionParameter, type, result);
    return result;
}

static kernel begin_kernel(id name, id type)
{
    kernel k;
    OP(SpvOpFunction, VOID, name, SpvFunctionControlMaskNone, type == INT ? INT_KERNEL : FLOAT_KERNEL);
    k.data = parameter(type == INT ? INT_POINTER : FLOAT_POINTER);
    k.x = parameter(type);
    k.y = parameter(type);
    id label = new_id();
    OP(SpvOpLabel, label);
    for (int axis = 0; axis < 3; axis++)
        k.place[axis] = along(GLOBAL_ID, axis);
    k.index = k.place[2];
    for (int axis = 1; axis >= 0; axis--)
        k.index = multiply_add(k.index, along(GLOBAL_SIZE, axis), k.place[axis]);
    return k;
}

static void store(id pointer, id value)
{
    OP(SpvOpStore, pointer, value);
}

static void end_kernel(void)
{
    OP(SpvOpReturn);
    OP(SpvOpFunctionEnd);
}

static void write_integer_kernels(void)
{
    kernel k = begin_kernel(SCALE, INT);
    id element = binary(SpvOpPtrAccessChain, INT_POINTER, k.data, k.index);
    store(element, multiply_add(unary(SpvOpLoad, INT, element), k.x, k.y));
    end_kernel();

    k = begin_kernel(LOCATE, INT);
    element = binary(SpvOpPtrAccessChain, INT_POINTER, k.data, k.index);
    id sum = multiply_add(k.y, k.place[2], multiply_add(k.x, k.place[1], k.place[0]));
    store(element, binary(SpvOpIAdd, INT, unary(SpvOpLoad, INT, element), sum));
    end_kernel();

    k = begin_kernel(ADDRESS, INT);
    store(k.data, binary(SpvOpUMod, INT, unary(SpvOpConvertPtrToU, INT, k.data), ALIGNMENT));
    end_kernel();
}

static void write_arithmetic(void)
{
    kernel k = begin_kernel(ARITHMETIC, FLOAT);
    id element = binary(SpvOpPtrAccessChain, FLOAT_POINTER, k.data, binary(SpvOpIMul, INT, k.index, FOUR));
    id v = unary(SpvOpLoad, FLOAT, element), root = new_id();
    OP(SpvOpExtInst, FLOAT, root, MATHS, OpenCLstd_Sqrt, v);
    id sum = binary(SpvOpFAdd, FLOAT, binary(SpvOpFMul, FLOAT, v, k.x), k.y);
    id quotient = binary(SpvOpFDiv, FLOAT, v, k.x);
    const id results[] = {sum, quotient, root, binary(SpvOpFMul, FLOAT, v, HALF)};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        store(element, results[i]);
        element = binary(SpvOpPtrAccessChain, FLOAT_POINTER, element, ONE);
    }
    end_kernel();
}

const uint32_t *kernels_spirv(size_t *word_count)
{
    count = 0;
    write_head();
    write_declarations();
    write_integer_kernels();
    write_arithmetic();
    *word_count = count;
    return words;
}
