// From the CPU's reset to C in long mode. The guest is the machine's boot ROM, so no BIOS runs.

#define ROM 0xffff0000 // where Bochs puts a 64 KiB ROM, and the base of CS at reset
#define PAGE 4096
#define PRESENT_WRITABLE 0x3

#define CODE_32 0x08
#define DATA 0x10
#define CODE_64 0x18
#define TASK 0x20

#define CR0_PROTECTED 0x33      // PE, and MP, ET and NE for floating point
#define CR0_PAGING 0x80010000   // PG, and WP so that a read-only page binds ring 0 too
#define CR4_FEATURES 0x40620    // PAE, OSFXSR, OSXMMEXCPT, OSXSAVE
#define EFER 0xc0000080
#define EFER_LONG_MODE 0x100
#define XCR0_THROUGH_ZMM 0xe7

// Fills %ecx page table entries at %edi with consecutive pages from %eax.
.macro map_pages
  or $PRESENT_WRITABLE, %eax
1:
  mov %eax, (%edi)
  add $PAGE, %eax
  add $8, %edi
  loop 1b
.endm

// It all sits in the ROM's last bytes, so that its addresses there are known without the linker.
#define BOOT_BYTES 512
#define IN_ROM(label) (label - boot + 0x10000 - BOOT_BYTES)

  .section .boot, "ax"
boot:
  .code16
  lgdtl %cs:IN_ROM(descriptors_in_rom)
  mov $CR0_PROTECTED, %eax
  mov %eax, %cr0
  ljmpl $CODE_32, $ROM + IN_ROM(protected_mode)

  .code32
protected_mode:
  mov $DATA, %eax
  mov %eax, %ds
  mov %eax, %es
  mov %eax, %ss

  mov $ROM, %esi
  mov $rom_start, %edi
  mov $0x10000 / 4, %ecx
  rep movsl
  mov $bss_end, %ecx
  sub %edi, %ecx
  shr $2, %ecx
  xor %eax, %eax
  rep stosl

  movl $directory_pointers + PRESENT_WRITABLE, top_table
  movl $directory + PRESENT_WRITABLE, directory_pointers
  mov $page_entries, %eax
  mov $directory, %edi
  mov $512, %ecx
  map_pages
  mov $stack_start, %eax
  mov %eax, %edi
  shr $12, %edi
  lea page_entries(, %edi, 8), %edi
  mov $bss_end, %ecx
  sub %eax, %ecx
  shr $12, %ecx
  map_pages

  lgdt descriptors_in_ram
  mov $in_ram, %eax
  jmp *%eax
in_ram:
  mov $top_table, %eax
  mov %eax, %cr3
  mov $CR4_FEATURES, %eax
  mov %eax, %cr4
  mov $EFER, %ecx
  mov $EFER_LONG_MODE, %eax
  xor %edx, %edx
  wrmsr
  mov $CR0_PROTECTED | CR0_PAGING, %eax
  mov %eax, %cr0
  ljmp $CODE_64, $long_mode

  .code64
long_mode:
  xor %ecx, %ecx
  xor %edx, %edx
  mov $XCR0_THROUGH_ZMM, %eax
  xsetbv
  fninit

  // A descriptor splits its base address into pieces that no relocation can fill.
  mov $task_state, %eax
  mov %ax, task_descriptor + 2
  shr $16, %eax
  mov %al, task_descriptor + 4
  mov %ah, task_descriptor + 7
  mov $TASK, %eax
  ltr %ax

  mov $stack_end, %esp
  call guest_main

  .balign 8
descriptors:
  .quad 0
  .quad 0x00cf9b000000ffff // CODE_32
  .quad 0x00cf93000000ffff // DATA
  .quad 0x00af9b000000ffff // CODE_64
task_descriptor:
  .quad 0x0000890000000067, 0
descriptors_in_rom:
  .word descriptors_in_rom - descriptors - 1
  .long ROM + IN_ROM(descriptors)
descriptors_in_ram:
  .word descriptors_in_rom - descriptors - 1
  .long descriptors

  .org BOOT_BYTES - 16
  .code16
  .globl reset
reset:
  jmp boot
  .org BOOT_BYTES

  .data
task_state:
  .skip 36
  .quad fault_stack_end // the first of the interrupt stacks
  .skip 60

  .bss
  .balign PAGE
top_table:
  .skip PAGE
directory_pointers:
  .skip PAGE
directory:
  .skip PAGE
  .globl page_entries
page_entries:
  .skip 512 * PAGE
  .skip 4 * PAGE
fault_stack_end:

  .section .note.GNU-stack, "", @progbits
