#include "harness/targets/elf_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "harness/io/files.h"
#include "harness/targets/architecture.h"

Elf *elf_open(GBytes *image) {
  size_t bytes = 0;
  const void *start = image ? g_bytes_get_data(image, &bytes) : NULL;
  elf_version(EV_CURRENT);
  return start ? elf_memory((char *)start, bytes) : NULL;
}

static Elf_Data *section_of_type(Elf *elf, unsigned type, GElf_Shdr *header) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    if (gelf_getshdr(section, header) && header->sh_type == type) {
      return elf_getdata(section, NULL);
    }
  }
  return NULL;
}

// Assembly often gives its functions no type.
static bool is_code(Elf *elf, const GElf_Sym *symbol) {
  const unsigned type = GELF_ST_TYPE(symbol->st_info);
  GElf_Shdr home;
  return (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE) &&
         gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &home) && (home.sh_flags & SHF_EXECINSTR);
}

void elf_each_function(Elf *elf, unsigned table, symbol_visitor *visit, void *context) {
  enum { OLD_VERSION = 0x8000 };
  GElf_Shdr header;
  Elf_Data *versions = table == SHT_DYNSYM ? section_of_type(elf, SHT_GNU_versym, &header) : NULL;
  Elf_Data *symbols = section_of_type(elf, table, &header);
  GElf_Sym symbol;
  for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
    GElf_Versym version = 0;
    gelf_getversym(versions, i, &version);
    const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
    if (name && *name && !(version & OLD_VERSION) && is_code(elf, &symbol)) {
      visit(name, &symbol, context);
    }
  }
}

static void add_if_global(const char *name, const GElf_Sym *symbol, void *names) {
  if (GELF_ST_BIND(symbol->st_info) != STB_LOCAL) {
    g_ptr_array_add(names, g_strdup(name));
  }
}

static void add_functions_of(Elf *elf, GPtrArray *names) {
  GElf_Ehdr header;
  if (gelf_getehdr(elf, &header)) {
    elf_each_function(elf, header.e_type == ET_DYN ? SHT_DYNSYM : SHT_SYMTAB, add_if_global, names);
  }
}

// As in u4, u8, u16.
static int by_name(const void *a, const void *b) {
  return strverscmp(*(char *const *)a, *(char *const *)b);
}

void elf_add_functions(const char *path, GPtrArray *names) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) {
    return;
  }
  elf_version(EV_CURRENT);
  Elf *whole = elf_begin(file, ELF_C_READ_MMAP, NULL);
  add_functions_of(whole, names);
  for (Elf_Cmd next = ELF_C_READ_MMAP; elf_kind(whole) == ELF_K_AR && next != ELF_C_NULL;) {
    g_autoptr(Elf) member = elf_begin(file, next, whole);
    add_functions_of(member, names);
    next = elf_next(member);
  }
  elf_end(whole);
  close(file);
  g_ptr_array_sort(names, by_name);
}

// The loader lists what it would load for a program, as for ldd, and runs none of it.
char *elf_find_library(const char *name) {
  g_autofree char *runner = own_file("runners", architecture_of_host()->name);
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", name, TRUE);
  environment = g_environ_setenv(environment, "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
  g_autofree char *listing = NULL;
  g_spawn_sync(NULL, (char *[]){runner, NULL}, environment, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
               &listing, NULL, NULL, NULL);
  g_autofree char *start = g_strdup_printf("\t%s => ", name);
  const char *line = listing ? strstr(listing, start) : NULL;
  const char *path = line ? line + strlen(start) : NULL;
  const char *end = path ? strstr(path, " (0x") : NULL;
  g_autofree char *found = end ? g_strndup(path, end - path) : NULL;
  return found ? g_canonicalize_filename(found, NULL) : NULL;
}
