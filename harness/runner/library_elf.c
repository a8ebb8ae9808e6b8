// Loads a self-contained ELF shared object where there is no dlopen. It trusts nothing in the file.
#include "harness/runner/library.h"

#include "harness/runner/elf_image.h"
#include "harness/runner/platform.h"

#if defined(__hexagon__)
#include "harness/runner/hexagon/hvx_float.h" // nogncheck
#endif

typedef struct {
  uint32_t name, type;
  uintptr_t flags, address, offset, bytes;
  uint32_t link, info;
  uintptr_t alignment, entry_size;
} elf_section;

typedef struct {
  uintptr_t address, info, addend;
} elf_relocation;

#if UINTPTR_MAX > UINT32_MAX
enum { ELF_CLASS = 2, RELOCATION_KIND_BITS = 32 };
typedef struct {
  uint32_t name;
  uint8_t info, other;
  uint16_t section;
  uintptr_t value, bytes;
} elf_symbol;
#else
enum { ELF_CLASS = 1, RELOCATION_KIND_BITS = 8 };
typedef struct {
  uint32_t name;
  uintptr_t value, bytes;
  uint8_t info, other;
  uint16_t section;
} elf_symbol;
#endif

#if defined(__hexagon__)
enum { MACHINE = 164, ABSOLUTE = 6, GLOBAL_DATA = 33, JUMP_SLOT = 34, RELATIVE = 35 };
#elif defined(__aarch64__)
enum { MACHINE = 183, ABSOLUTE = 257, GLOBAL_DATA = 1025, JUMP_SLOT = 1026, RELATIVE = 1027 };
#else
enum { MACHINE = 62, ABSOLUTE = 1, GLOBAL_DATA = 6, JUMP_SLOT = 7, RELATIVE = 8 };
#endif

enum { SECTION_RELA = 4, SECTION_ZEROS = 8, SECTION_SYMBOLS = 11, SECTION_INITIALISERS = 14 };
enum {
  SECTION_REL = 9,
  SECTION_RELR = 19,
  FLAG_LOADED = 0x2,
  FLAG_CODE = 0x4,
  FLAG_THREAD_LOCAL = 0x400
};
enum { TYPE_SHARED = 3, BINDING_WEAK = 2, MAX_LOADED_BYTES = 64 << 20 };

static const char DAMAGED[] = "it is a damaged ELF file";

typedef struct {
  const uint8_t *file;
  size_t file_bytes;
  elf_header header;
  elf_section symbols, names;
  uint8_t *memory;
  size_t memory_bytes;
} loader;

static loader loaded;
static uint64_t build;
static uintptr_t code_start = UINTPTR_MAX, code_end;

static bool read_entry(const loader *elf, uintptr_t table, size_t index, void *entry, size_t size) {
  if (table > elf->file_bytes || index >= (elf->file_bytes - table) / size) {
    return false;
  }
  __builtin_memcpy(entry, elf->file + table + index * size, size);
  return true;
}

static bool read_section(const loader *elf, size_t index, elf_section *section) {
  return read_entry(elf, elf->header.sections, index, section, sizeof *section) &&
         (section->type == SECTION_ZEROS || fits(section->offset, section->bytes, elf->file_bytes));
}

static const char *measure(loader *elf, const elf_section *section) {
  if (section->flags & FLAG_THREAD_LOCAL) {
    return "it has thread-local data, which this target lacks";
  }
  if (section->type == SECTION_REL || section->type == SECTION_RELR) {
    return "it has packed relocations, which this target's loader lacks";
  }
  if (!fits(section->address, section->bytes, MAX_LOADED_BYTES)) {
    return "it takes more than 64 MiB";
  }
  const size_t end = (size_t)wire_room_for(section->address + section->bytes);
  elf->memory_bytes = end > elf->memory_bytes ? end : elf->memory_bytes;
  if (section->type == SECTION_SYMBOLS) {
    elf->symbols = *section;
    if (!read_section(elf, section->link, &elf->names) || elf->names.type == SECTION_ZEROS) {
      return DAMAGED;
    }
  }
  return NULL;
}

static const char *place(loader *elf, const elf_section *section) {
  if (section->type != SECTION_ZEROS) {
    __builtin_memcpy(elf->memory + section->address, elf->file + section->offset, section->bytes);
  }
  if (section->flags & FLAG_CODE) {
    const uintptr_t start = (uintptr_t)elf->memory + section->address;
    code_start = start < code_start ? start : code_start;
    code_end = start + section->bytes > code_end ? start + section->bytes : code_end;
#if defined(__hexagon__)
    hvx_float_disarm((uint32_t *)(start & ~3u), section->bytes / sizeof(uint32_t));
#endif
  }
  return NULL;
}

static const char *relocate_one(loader *elf, const elf_relocation *relocation) {
  const uintptr_t kind = relocation->info & (((uintptr_t)1 << RELOCATION_KIND_BITS) - 1);
  uintptr_t value = (uintptr_t)elf->memory + relocation->addend;
  elf_symbol symbol;
  if (!fits(relocation->address, sizeof value, elf->memory_bytes) ||
      !read_entry(elf, elf->symbols.offset, relocation->info >> RELOCATION_KIND_BITS, &symbol,
                  sizeof symbol)) {
    return DAMAGED;
  }
  if (kind == ABSOLUTE || kind == GLOBAL_DATA || kind == JUMP_SLOT) {
    if (!symbol.section && symbol.info >> 4 != BINDING_WEAK) {
      return "it calls other libraries, which this target lacks; link it with -nostdlib "
             "-Wl,-z,defs";
    }
    value = symbol.section ? value + symbol.value : 0;
  } else if (kind != RELATIVE) {
    return kind ? "it has a kind of relocation that this target's loader lacks" : NULL;
  }
  __builtin_memcpy(elf->memory + relocation->address, &value, sizeof value);
  return NULL;
}

static const char *relocate(loader *elf, const elf_section *section) {
  const char *defect = NULL;
  const size_t count = section->type == SECTION_RELA ? section->bytes / sizeof(elf_relocation) : 0;
  for (size_t i = 0; i < count && !defect; i++) {
    elf_relocation relocation;
    defect = read_entry(elf, section->offset, i, &relocation, sizeof relocation)
                 ? relocate_one(elf, &relocation)
                 : DAMAGED;
  }
  return defect;
}

static const char *initialise(loader *elf, const elf_section *section) {
  void (*constructor)(void) = NULL;
  const size_t bytes = section->type == SECTION_INITIALISERS ? section->bytes : 0;
  for (size_t at = 0; at + sizeof constructor <= bytes; at += sizeof constructor) {
    __builtin_memcpy(&constructor, elf->memory + section->address + at, sizeof constructor);
    constructor();
  }
  return NULL;
}

static const char *each_loaded_section(loader *elf,
                                       const char *(*visit)(loader *, const elf_section *)) {
  const char *defect = NULL;
  for (size_t i = 0; i < elf->header.section_count && !defect; i++) {
    elf_section section;
    if (!read_section(elf, i, &section)) {
      return DAMAGED;
    }
    defect = section.flags & FLAG_LOADED ? visit(elf, &section) : NULL;
  }
  return defect;
}

static bool is_named(const loader *elf, const elf_symbol *symbol, const char *name) {
  for (size_t at = symbol->name; at < elf->names.bytes; at++, name++) {
    if (elf->file[elf->names.offset + at] != (uint8_t)*name) {
      return false;
    }
    if (!*name) {
      return true;
    }
  }
  return false;
}

static const void *find(const loader *elf, const char *name) {
  for (size_t i = 0; i < elf->symbols.bytes / sizeof(elf_symbol); i++) {
    elf_symbol symbol;
    if (read_entry(elf, elf->symbols.offset, i, &symbol, sizeof symbol) && symbol.section &&
        is_named(elf, &symbol, name) && fits(symbol.value, symbol.bytes, elf->memory_bytes)) {
      return elf->memory + symbol.value;
    }
  }
  return NULL;
}

static const char *load(loader *elf) {
  if (!read_entry(elf, 0, 0, &elf->header, sizeof elf->header) ||
      elf->header.identity[4] != ELF_CLASS || elf->header.machine != MACHINE ||
      elf->header.type != TYPE_SHARED) {
    return "it is no shared object for this target";
  }
  const char *defect = each_loaded_section(elf, measure);
  if (defect || !elf->memory_bytes) {
    return defect ? defect : "it has no section headers";
  }
  elf->memory = platform_map(elf->memory_bytes, NULL);
  if (!elf->memory) {
    return "the target cannot hold it in memory";
  }
  each_loaded_section(elf, place);
  defect = each_loaded_section(elf, relocate);
  if (!defect && !platform_allow_execution(elf->memory, elf->memory_bytes)) {
    return "the target does not let it execute";
  }
  return defect ? defect : each_loaded_section(elf, initialise);
}

const char *library_from_image(const void *image, size_t bytes) {
  loaded = (loader){.file = image, .file_bytes = bytes};
  build = elf_image_digest(image, bytes);
  return load(&loaded);
}

const void *library_symbol(const char *symbol) { return find(&loaded, symbol); }

uint64_t library_build(void) { return build; }

bool library_holds_code(uintptr_t address) { return address >= code_start && address < code_end; }

bool library_marks_variant_convention(const void *function) {
  (void)function;
  return false; // AArch64 has dlopen
}

const bool LIBRARY_OPENS_FILES = false;

const char *library_from_path(const char *path) {
  (void)path;
  return "this target has no files";
}
