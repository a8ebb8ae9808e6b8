// Preloaded into QEMU on x86-64, in place of the C library's fused multiply-adds.
//
// QEMU's translated code leaves the upper halves of the AVX registers in use, and then calls its
// floating-point helpers, which are SSE code, once per lane. That mixture makes SVE kernels three
// times as slow. QEMU keeps nothing in a vector register across a call, so the halves can be
// cleared. A static QEMU, such as Debian 13's, ignores this library and gives the same results.

#define EXPORTED __attribute__((visibility("default")))

EXPORTED float fmaf(float a, float b, float c) {
  __asm__("vzeroupper; vfmadd213ss %2, %1, %0" : "+x"(a) : "x"(b), "x"(c));
  return a;
}

EXPORTED double fma(double a, double b, double c) {
  __asm__("vzeroupper; vfmadd213sd %2, %1, %0" : "+x"(a) : "x"(b), "x"(c));
  return a;
}
