// memcpy and memset, 64 bytes at a time: under Bochs, time goes by instructions and not by width.
// They use only registers above ZMM15, which leaves the state that SSE code sees as it was.

  .text
  .globl memcpy
memcpy:
  mov %rdi, %rax
  mov %rdx, %rcx
  shr $6, %rcx
  jz 2f
1:
  vmovdqu64 (%rsi), %zmm16
  vmovdqu64 %zmm16, (%rdi)
  add $64, %rsi
  add $64, %rdi
  loop 1b
2:
  mov %edx, %ecx
  and $63, %ecx
  rep movsb
  ret

  .globl memset
memset:
  mov %rdi, %r8
  mov %esi, %eax
  vpbroadcastb %eax, %zmm16
  mov %rdx, %rcx
  shr $6, %rcx
  jz 2f
1:
  vmovdqu64 %zmm16, (%rdi)
  add $64, %rdi
  loop 1b
2:
  mov %edx, %ecx
  and $63, %ecx
  rep stosb
  mov %r8, %rax
  ret

  .section .note.GNU-stack, "", @progbits
