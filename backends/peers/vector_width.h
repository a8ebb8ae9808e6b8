// The widest vectors of the CPU that the compiler builds for.
#pragma once

// BY_WIDTH picks one of three, for vectors of 512, 256 and 128 bits.
#if defined(__AVX512F__)
#define BY_WIDTH(wide, middle, narrow) wide
#elif defined(__AVX2__) && defined(__FMA__)
#define BY_WIDTH(wide, middle, narrow) middle
#else
#define BY_WIDTH(wide, middle, narrow) narrow
#endif

enum { VECTOR_BYTES = BY_WIDTH(64, 32, 16) };
#define VECTOR_FEATURES BY_WIDTH("avx512f", "avx2 fma", NULL)

typedef float f32_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef double f64_vector __attribute__((vector_size(VECTOR_BYTES)));
