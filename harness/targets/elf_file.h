// What an object, an archive or a shared object holds, read without loading it.
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

// NULL if it is no such file. The bytes must outlast it.
Elf *elf_open(GBytes *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

// Calls `visit` with each symbol of code in tables of this type, SHT_SYMTAB or SHT_DYNSYM. Old
// versions of a symbol, which only a program that was linked with them finds, are left out.
typedef void symbol_visitor(const char *name, const GElf_Sym *symbol, void *context);
void elf_each_function(Elf *elf, unsigned table, symbol_visitor *visit, void *context);

// Adds the names of the functions that other files can call, in order of name.
void elf_add_functions(const char *path, GPtrArray *names);

// The file that this machine's loader takes for a library's name, or NULL.
char *elf_find_library(const char *name);
