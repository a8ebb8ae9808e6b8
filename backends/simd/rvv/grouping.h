// How many registers make one vector (LMUL). docs/targets.md compares the two choices.
//
// Each macro ends a type or an intrinsic with the group that holds v_lanes() elements of so many
// bits: OF_32(vfloat32, _t) is vfloat32m2_t.
#pragma once

#ifndef RVV_LMUL
#define RVV_LMUL 2
#endif

#if RVV_LMUL == 1
#define OF_8(name, ...) name##mf4##__VA_ARGS__
#define OF_16(name, ...) name##mf2##__VA_ARGS__
#define OF_32(name, ...) name##m1##__VA_ARGS__
#define OF_64(name, ...) name##m2##__VA_ARGS__
#define FIRST_REGISTER(type, v) (v)
#elif RVV_LMUL == 2
#define OF_8(name, ...) name##mf2##__VA_ARGS__
#define OF_16(name, ...) name##m1##__VA_ARGS__
#define OF_32(name, ...) name##m2##__VA_ARGS__
#define OF_64(name, ...) name##m4##__VA_ARGS__
#define FIRST_REGISTER(type, v) __riscv_vlmul_trunc_##type##m1(v)
#endif
