/* The guest is a 64 KiB boot ROM that copies itself to RAM. Addresses are those of the copy, and
   are virtual and physical alike. Nothing below the stack is mapped, which catches null pointers
   and overflows by frames of any likely size. */
ENTRY(reset)

stack_start = 8M;
stack_end = 16M;

SECTIONS {
  .rom stack_end : {
    rom_start = .;
    *(.text .text.* .rodata .rodata.* .data .data.* .got .got.plt)
    . = rom_start + 64K - 512; /* BOOT_BYTES */
    *(.boot)
  }
  .bss (NOLOAD) : {
    *(.bss .bss.* COMMON)
    . = ALIGN(64K);
    bss_end = .;
  }
  /DISCARD/ : { *(.eh_frame* .note.* .comment) }
}
