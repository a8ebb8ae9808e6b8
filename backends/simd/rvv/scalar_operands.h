// Lets v_mul(x, v_set(k)) become one vfmul.vf, which holds k in a scalar register.
//
// Clang 19 folds no splat into an intrinsic. It keeps each constant in a vector register instead,
// and a formula has more constants than there are groups. So v_set leaves a mark that the
// preprocessor can see, and the primitives are macros over functions that take either kind.
#pragma once

#define OVERLOADED INLINE __attribute__((overloadable))

// As an expression, this calls `splat`.
#define MARKED(splat, x) ((void)0, splat)(x)

// The scalar of a marked splat, cast by the macro SCALAR_OF_splat; any other vector as it is.
#define OPERAND(...) SECOND_OF(UNMARK __VA_ARGS__, (__VA_ARGS__), )
#define UNMARK(first, ...) __VA_OPT__(, SCALAR_OF_##__VA_ARGS__)
#define SECOND_OF(...) SECOND_OF_EXPANDED(__VA_ARGS__)
#define SECOND_OF_EXPANDED(first, second, ...) second
