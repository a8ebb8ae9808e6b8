#include "harness/targets/scalable_code.h"

#include "harness/targets/elf_file.h"

typedef struct {
  uint64_t address;
  const uint8_t *bytes;
  size_t count;
} code_section;

struct scalable_code {
  const architecture *arch;
  GArray *sections;
  GHashTable *addresses; // of functions, by name; 0 if a name does not lead to one place
  GHashTable *starts;    // the addresses of functions
  code_section stubs;    // through which it calls what it imports
  bool imports_unknown;  // a stub may lead elsewhere than to a standard library
  bool is_within;        // the library itself
  bool is_anywhere;      // in the library, or perhaps in one that it needs
};

static size_t bytes_of(instruction each) { return each.is_short ? 2 : 4; }

// False if the section does not hold all of it.
static bool decode_in(const scalable_code *code, const code_section *section, uint64_t offset,
                      instruction *decoded) {
  if (offset >= section->count) {
    return false;
  }
  uint32_t word = 0;
  memcpy(&word, section->bytes + offset, MIN(sizeof word, section->count - offset));
  *decoded = code->arch->decode(word);
  return bytes_of(*decoded) <= section->count - offset;
}

static bool decode_at(const scalable_code *code, uint64_t address, instruction *decoded) {
  for (guint i = 0; i < code->sections->len; i++) {
    const code_section *section = &g_array_index(code->sections, code_section, i);
    if (decode_in(code, section, address - section->address, decoded)) {
      return true;
    }
  }
  return false;
}

// Their functions give the same results at any vector length.
static bool is_standard(const char *library) {
  return library && g_regex_match_simple("^(lib(c|m|gcc_s|stdc\\+\\+|pthread|dl)|ld-[-\\w]+)\\.so",
                                         library, G_REGEX_RAW, 0);
}

static bool is_named(Elf *elf, const GElf_Shdr *header, const char *name) {
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  return g_strcmp0(elf_strptr(elf, names, header->sh_name), name) == 0;
}

// A library may call its own functions through stubs too.
static bool imports_own(Elf *elf, const GElf_Shdr *header, Elf_Data *relocations) {
  Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
  GElf_Rela relocation;
  GElf_Sym symbol;
  for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
    const int index = (int)GELF_R_SYM(relocation.r_info);
    if (!index || !gelf_getsym(symbols, index, &symbol) || symbol.st_shndx != SHN_UNDEF) {
      return true;
    }
  }
  return false;
}

static void read_section(scalable_code *code, Elf *elf, const GElf_Shdr *header, Elf_Data *data) {
  GElf_Dyn entry;
  for (int i = 0; header->sh_type == SHT_DYNAMIC && gelf_getdyn(data, i, &entry); i++) {
    code->imports_unknown |= entry.d_tag == DT_NEEDED &&
                             !is_standard(elf_strptr(elf, header->sh_link, entry.d_un.d_val));
  }
  code->is_anywhere |= header->sh_type == SHT_DYNAMIC && code->imports_unknown;
  if (!(header->sh_flags & SHF_EXECINSTR) || !data->d_buf) {
    return;
  }
  const code_section section = {
      .address = header->sh_addr, .bytes = data->d_buf, .count = data->d_size};
  g_array_append_val(code->sections, section);
  code->stubs = is_named(elf, header, ".plt") ? section : code->stubs;
  instruction each = {0};
  for (size_t at = 0; !code->is_within && decode_in(code, &section, at, &each);
       at += bytes_of(each)) {
    code->is_within = each.is_scalable;
  }
}

static void note_address(const char *name, const GElf_Sym *symbol, void *context) {
  const scalable_code *code = context;
  GHashTable *addresses = code->addresses;
  void *address = GSIZE_TO_POINTER(symbol->st_value);
  if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC) {
    g_hash_table_add(code->starts, address);
  }
  const bool has_namesake =
      g_hash_table_contains(addresses, name) && g_hash_table_lookup(addresses, name) != address;
  const bool is_plain = GELF_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC && !has_namesake;
  g_hash_table_insert(addresses, g_strdup(name), is_plain ? address : NULL);
}

scalable_code *scalable_code_open(const architecture *arch, GBytes *image) {
  scalable_code *code = g_new(scalable_code, 1);
  *code =
      (scalable_code){.arch = arch,
                      .starts = g_hash_table_new(NULL, NULL),
                      .sections = g_array_new(FALSE, FALSE, sizeof(code_section)),
                      .addresses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  g_autoptr(Elf) elf = arch->decode ? elf_open(image) : NULL;
  bool imports_itself = false;
  for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    if (data) {
      read_section(code, elf, &header, data);
      imports_itself |= is_named(elf, &header, ".rela.plt") && imports_own(elf, &header, data);
    }
  }
  code->imports_unknown |= imports_itself;
  code->is_anywhere |= code->is_within || (arch->decode && !code->sections->len);
  if (elf && code->is_anywhere) {
    elf_each_function(elf, SHT_SYMTAB, note_address, code);
    elf_each_function(elf, SHT_DYNSYM, note_address, code);
  }
  return code;
}

void scalable_code_free(scalable_code *code) {
  g_array_unref(code->sections);
  g_hash_table_unref(code->addresses);
  g_hash_table_unref(code->starts);
  g_free(code);
}

bool scalable_code_is_within(const scalable_code *code) { return code->is_within; }

bool scalable_code_is_reached(const scalable_code *code, const char *symbol) {
  void *start = g_hash_table_lookup(code->addresses, symbol);
  if (!code->is_anywhere || !start) {
    return code->is_anywhere;
  }
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  g_ptr_array_add(pending, start);
  while (pending->len) {
    uint64_t address = GPOINTER_TO_SIZE(g_ptr_array_steal_index(pending, pending->len - 1));
    for (instruction each = {0}; g_hash_table_add(seen, GSIZE_TO_POINTER(address));
         address += bytes_of(each)) {
      if (address - code->stubs.address < code->stubs.count && !code->imports_unknown) {
        break;
      }
      if (!decode_at(code, address, &each) || each.is_scalable || each.is_indirect) {
        return true;
      }
      if (each.branch) {
        g_ptr_array_add(pending, GSIZE_TO_POINTER(address + (uint64_t)each.branch));
      }
      // A call that ends a function, such as abort(), does not return.
      if (each.ends_path ||
          (each.is_call &&
           g_hash_table_contains(code->starts, GSIZE_TO_POINTER(address + bytes_of(each))))) {
        break;
      }
    }
  }
  return false;
}
