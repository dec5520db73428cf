/* Names that C leaves to its users, and another language or our generated code doesn't. Each list applies X
 * to its words. */
#ifndef TORNADO_TESTS_INPUTS_WORDS_H
#define TORNADO_TESTS_INPUTS_WORDS_H

/* clang-format off */
#define OPENCL_WORDS(X) \
    X(kernel) X(local) X(global) X(constant) X(private) X(generic) X(read_only) X(write_only) X(uniform) X(pipe) \
    X(__kernel) X(__global) X(__local) X(half) X(uchar) X(ushort) X(uint) X(ulong) X(quad) X(complex) X(float4) \
    X(int2) X(uchar16) X(image2d_t) X(sampler_t) X(event_t) X(vec_step) X(barrier) X(get_local_id) \
    X(get_group_id) X(get_num_groups) X(min) X(max) X(mad) X(clamp) X(select) X(dot) X(step) X(sign) X(any) X(all) \
    X(as_uint) X(as_float) X(convert_int) X(vload4) X(vload_half) X(atomic_add) X(popcount) X(clz) X(shuffle) \
    X(CLK_LOCAL_MEM_FENCE) X(MAXFLOAT) X(M_PI) X(M_PI_2) X(CL_VERSION_1_2) X(cl_khr_fp64) X(NAN) X(INFINITY)

#define CUDA_WORDS(X) \
    X(class) X(this) X(new) X(delete) X(template) X(typename) X(namespace) X(using) X(operator) X(public) X(friend) \
    X(virtual) X(try) X(catch) X(throw) X(explicit) X(export) X(mutable) X(and) X(or) X(not) X(xor) X(bool) X(true) \
    X(false) X(nullptr) X(constexpr) X(decltype) X(noexcept) X(char16_t) X(concept) X(requires) X(std) X(main) X(threadIdx) \
    X(blockIdx) X(blockDim) X(gridDim) X(warpSize) X(dim3) X(double2) X(make_float4) X(atomicAdd) X(atomicCAS) \
    X(__syncthreads) X(__shared__) X(__device__) X(__global__) X(__shfl_sync) X(__half) X(__CUDA_ARCH__)

#define HLS_AND_LIBRARY_WORDS(X) \
    X(hls) X(stream) X(ap_int) X(ap_clk) X(HLS) X(PIPELINE) X(interface) X(port) X(bundle) X(gmem) X(control) X(in) \
    X(out) X(begin) X(end) X(signal) X(wire) X(reg) X(module) X(sqrt) X(sqrtf) X(exp) X(fabsf) X(fma) X(abs) \
    X(memcpy) X(printf) X(errno) X(y1) X(gamma) X(I) X(INT_MAX) X(EOF) X(uint8_t) X(int64_t)

#define OWN_WORDS(X) \
    X(arguments) X(group_id) X(groups) X(local_memory) X(items) X(item) X(lanes) X(lane) X(mask) X(own) X(value) \
    X(status) X(frame) X(partial) X(end1) X(f32x8) X(i32x8) X(any_i32) X(min_i32) X(shuffle_down_i32) X(a) X(a_1) \
    X(a_2) X(A) X(t) X(t_2) X(_) X(__) X(_1) X(x_buffer) X(x_offset) X(k_end) X(table1) X(task_kernel) \
    X(task_kernel_0_body) X(SHORT_VECTORS) X(Sleef_expf8_u10) X(größe) X(grüße) X(计算) X(結果) X(a$b) \
    X(a_name_that_is_longer_than_any_that_we_keep_1) X(a_name_that_is_longer_than_any_that_we_keep_2)
/* clang-format on */

#define ALL_WORDS(X) OPENCL_WORDS(X) CUDA_WORDS(X) HLS_AND_LIBRARY_WORDS(X) OWN_WORDS(X)

#endif
