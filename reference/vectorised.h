// Marks a function whose loops the compiler should vectorise as widely as this CPU allows.
// Other files cannot call the clones, so the function is static, behind a plain one if need be.
#pragma once

// Under a sanitizer no loop is vectorised, and the clones would only take time to compile.
#if defined(__x86_64__) && !defined(SANITIZED)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif
