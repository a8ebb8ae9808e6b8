// Calls a function that nothing declares, such as one in assembly, with each argument in its own
// type. C's rules for a function without a prototype would pass a float as a double.
#pragma once

#define ULPB_DEDUCED(function, ...) ((void (*)(ULPB_TYPES(__VA_ARGS__)))(function))(__VA_ARGS__)

#define ULPB_TYPES(...)                                                                            \
  ULPB_PICK(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(__VA_ARGS__)
#define ULPB_PICK(a, b, c, d, e, f, g, h, i, j, k, l, count, ...) ULPB_TYPES_##count
#define ULPB_TYPES_1(first) __typeof__(first)
#define ULPB_TYPES_2(first, ...) __typeof__(first), ULPB_TYPES_1(__VA_ARGS__)
#define ULPB_TYPES_3(first, ...) __typeof__(first), ULPB_TYPES_2(__VA_ARGS__)
#define ULPB_TYPES_4(first, ...) __typeof__(first), ULPB_TYPES_3(__VA_ARGS__)
#define ULPB_TYPES_5(first, ...) __typeof__(first), ULPB_TYPES_4(__VA_ARGS__)
#define ULPB_TYPES_6(first, ...) __typeof__(first), ULPB_TYPES_5(__VA_ARGS__)
#define ULPB_TYPES_7(first, ...) __typeof__(first), ULPB_TYPES_6(__VA_ARGS__)
#define ULPB_TYPES_8(first, ...) __typeof__(first), ULPB_TYPES_7(__VA_ARGS__)
#define ULPB_TYPES_9(first, ...) __typeof__(first), ULPB_TYPES_8(__VA_ARGS__)
#define ULPB_TYPES_10(first, ...) __typeof__(first), ULPB_TYPES_9(__VA_ARGS__)
#define ULPB_TYPES_11(first, ...) __typeof__(first), ULPB_TYPES_10(__VA_ARGS__)
#define ULPB_TYPES_12(first, ...) __typeof__(first), ULPB_TYPES_11(__VA_ARGS__)
