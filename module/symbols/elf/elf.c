// SPDX-License-Identifier: GPL-2.0
/* Parses an ELF file's segments and symbols. A part that is damaged or too large is left out. */
#include "image.h"

#define MAX_HEADERS		1024
#define MAX_SECTION_NAMES	65536
#define MAX_NOTES_SIZE		4096
#define SYMBOLS_AT_ONCE		1024
#define STT_INDIRECT		10	/* STT_GNU_IFUNC */
#define NOTE_BUILD_ID		3	/* NT_GNU_BUILD_ID */

struct elf {
	const struct sb_source *source;
	struct sb_image *image;
	size_t budget;
	bool is_64bit;
	u8 *sections;
	u32 nr_sections;
};

/* These read the file's tables in the file's own class, which is 32-bit or 64-bit. */
#define SIZE_OF(elf, kind) \
	((elf)->is_64bit ? sizeof(struct elf64_##kind) : sizeof(struct elf32_##kind))
#define GET(elf, kind, table, index, member)						\
	((elf)->is_64bit ? (u64)((const struct elf64_##kind *)(table))[index].member :	\
			   (u64)((const struct elf32_##kind *)(table))[index].member)
#define SECTION(elf, index, member)	GET(elf, shdr, (elf)->sections, index, member)

static bool in_file(const struct elf *elf, u64 offset, u64 size)
{
	return offset <= elf->source->size && size <= elf->source->size - offset;
}

/*
 * Sets *@copy to a new copy of part of the file, followed by a NUL. Returns -ENOEXEC if that part
 * is larger than @most or lies outside the file.
 */
static int load(const struct elf *elf, u64 offset, u64 size, size_t most, u8 **copy)
{
	int err;

	*copy = NULL;
	if (size > most || !in_file(elf, offset, size))
		return -ENOEXEC;
	*copy = sb_alloc(size + 1);
	if (!*copy)
		return -ENOMEM;
	err = elf->source->read(elf->source, *copy, offset, size);
	if (err) {
		sb_free(*copy);
		*copy = NULL;
	}
	return err;
}

static int load_section(const struct elf *elf, u64 index, size_t most, u8 **copy)
{
	*copy = NULL;
	if (index >= elf->nr_sections || SECTION(elf, index, sh_type) == SHT_NOBITS)
		return -ENOEXEC;
	return load(elf, SECTION(elf, index, sh_offset), SECTION(elf, index, sh_size), most, copy);
}

static int read_segments(const struct elf *elf, const void *header)
{
	u64 count = GET(elf, hdr, header, 0, e_phnum), i;
	struct sb_image *image = elf->image;
	u8 *table;
	int err;

	if (GET(elf, hdr, header, 0, e_phentsize) != SIZE_OF(elf, phdr))
		return -ENOEXEC;
	err = load(elf, GET(elf, hdr, header, 0, e_phoff), count * SIZE_OF(elf, phdr),
		   MAX_HEADERS * SIZE_OF(elf, phdr), &table);
	for (i = 0; !err && i < count && image->nr_segments < SB_MAX_SEGMENTS; i++)
		if (GET(elf, phdr, table, i, p_type) == PT_LOAD)
			image->segments[image->nr_segments++] = (struct sb_segment){
				.offset = GET(elf, phdr, table, i, p_offset),
				.size = GET(elf, phdr, table, i, p_filesz),
				.address = GET(elf, phdr, table, i, p_vaddr),
				.flags = GET(elf, phdr, table, i, p_flags),
			};
	image->code_base = image->segments[0].address;
	sb_free(table);
	return err;
}

static bool reads_as_number(const char *name)
{
	size_t len = strnlen(name, 17);

	return len <= 16 && strspn(name, "0123456789abcdefABCDEF") == len;
}

static void add_symbol(const struct elf *elf, const u8 *table, u32 i, u64 names_size)
{
	u64 name = GET(elf, sym, table, i, st_name), size = GET(elf, sym, table, i, st_size);
	u64 section = GET(elf, sym, table, i, st_shndx);
	u8 type = GET(elf, sym, table, i, st_info) & 0xf;
	struct sb_image *image = elf->image;

	if ((type != STT_FUNC && type != STT_OBJECT && type != STT_INDIRECT) ||
	    section == SHN_UNDEF || section >= SHN_LORESERVE || !size || size != (u32)size ||
	    name >= names_size || !image->names[name])
		return;
	image->symbols[image->nr_symbols++] = (struct sb_symbol){
		GET(elf, sym, table, i, st_value), size, name,
	};
	if (image->nr_hex_names < SB_MAX_HEX_NAMES && reads_as_number(image->names + name))
		image->hex_names[image->nr_hex_names++] = name;
}

static int by_address(const void *a, const void *b)
{
	const struct sb_symbol *left = a, *right = b;

	cond_resched();
	return (left->address > right->address) - (left->address < right->address);
}

static void drop_symbols(struct sb_image *image)
{
	sb_free(image->symbols);
	sb_free(image->names);
	image->symbols = NULL;
	image->names = NULL;
	image->nr_symbols = 0;
	image->nr_hex_names = 0;
}

static int read_symbols(const struct elf *elf, u32 index)
{
	u64 count = SECTION(elf, index, sh_size) / SIZE_OF(elf, sym), done, names_size;
	u64 offset = SECTION(elf, index, sh_offset), link = SECTION(elf, index, sh_link);
	size_t bytes = count * sizeof(struct sb_symbol), room = elf->budget - elf->image->bytes;
	struct sb_image *image = elf->image;
	u8 *names;
	int err;

	if (!in_file(elf, offset, SECTION(elf, index, sh_size)) || link >= elf->nr_sections)
		return -ENOEXEC;
	names_size = SECTION(elf, link, sh_size);
	if (bytes > room || names_size > room - bytes) {
		image->lacks_symbols = true;
		return -ENOEXEC;
	}
	err = load_section(elf, link, room - bytes, &names);
	if (err)
		return err;
	image->names = (char *)names;
	image->symbols = sb_alloc(bytes);
	err = image->symbols ? 0 : -ENOMEM;

	for (done = 0; !err && done < count; done += SYMBOLS_AT_ONCE) {
		u32 batch = min_t(u64, count - done, SYMBOLS_AT_ONCE), i;
		size_t size = batch * SIZE_OF(elf, sym);
		u8 *table;

		err = load(elf, offset + done * SIZE_OF(elf, sym), size, size, &table);
		for (i = 0; !err && i < batch; i++)
			add_symbol(elf, table, i, names_size);
		sb_free(table);
	}
	if (err) {
		drop_symbols(image);
		return err;
	}
	sort(image->symbols, image->nr_symbols, sizeof(*image->symbols), by_address, NULL);
	image->bytes += bytes + names_size;
	return 0;
}

static int read_symbols_of_type(const struct elf *elf, u32 type)
{
	u32 i;

	for (i = 0; i < elf->nr_sections; i++)
		if (SECTION(elf, i, sh_type) == type)
			return read_symbols(elf, i);
	return -ENOEXEC;
}

/* Reads the build id. Linkers give it a section of its own, so only the first note is checked. */
static int read_build_id(const struct elf *elf, u32 index)
{
	const size_t id_at = sizeof(struct elf32_note) + sizeof("GNU");
	const struct elf32_note *note;
	u8 *bytes;
	int err = load_section(elf, index, MAX_NOTES_SIZE, &bytes);

	if (err)
		return err == -ENOEXEC ? 0 : err;
	note = (const struct elf32_note *)bytes;
	if (SECTION(elf, index, sh_size) >= id_at && note->n_type == NOTE_BUILD_ID &&
	    note->n_namesz == sizeof("GNU") && !memcmp(note + 1, "GNU", sizeof("GNU")) &&
	    note->n_descsz <= min_t(u64, SB_BUILD_ID_MAX, SECTION(elf, index, sh_size) - id_at)) {
		memcpy(elf->image->build_id, bytes + id_at, note->n_descsz);
		elf->image->build_id_len = note->n_descsz;
	}
	sb_free(bytes);
	return 0;
}

/* Returns the index of the section called @name, or the number of sections if there is none. */
static u32 find_section(const struct elf *elf, const u8 *names, u64 size, const char *name)
{
	u32 i;

	for (i = 0; i < elf->nr_sections; i++)
		if (SECTION(elf, i, sh_name) < size &&
		    !strcmp((const char *)names + SECTION(elf, i, sh_name), name))
			break;
	return i;
}

/*
 * Reads the build id and the unwind rules. They are found by their sections' names, because a
 * static program has no PT_GNU_EH_FRAME.
 */
static int read_named_sections(const struct elf *elf, u64 names_index)
{
	u8 *names, *eh_frame = NULL;
	int err = load_section(elf, names_index, MAX_SECTION_NAMES, &names);
	u64 size;
	u32 i;

	if (err)
		return err;
	size = SECTION(elf, names_index, sh_size);
	/* Go has its own tables instead of .eh_frame, and keeps frame pointers in 64-bit code. */
	elf->image->keeps_frame_pointers =
		elf->is_64bit && find_section(elf, names, size, ".go.buildinfo") < elf->nr_sections;
	err = read_build_id(elf, find_section(elf, names, size, ".note.gnu.build-id"));
	i = find_section(elf, names, size, ".eh_frame");
	sb_free(names);
	if (err || i == elf->nr_sections)
		return err ?: -ENOEXEC;

	size = SECTION(elf, i, sh_size);
	elf->image->lacks_rules = size > elf->budget && in_file(elf, 0, size);
	err = load_section(elf, i, elf->budget, &eh_frame);
	if (!err)
		err = sb_cfi_parse(elf->image, eh_frame, size, SECTION(elf, i, sh_addr),
				   elf->budget);
	sb_free(eh_frame);
	return err;
}

static int read_sections(struct elf *elf, const void *header)
{
	u64 count = GET(elf, hdr, header, 0, e_shnum);
	int err;

	if (GET(elf, hdr, header, 0, e_shentsize) != SIZE_OF(elf, shdr))
		return -ENOEXEC;
	err = load(elf, GET(elf, hdr, header, 0, e_shoff), count * SIZE_OF(elf, shdr),
		   MAX_HEADERS * SIZE_OF(elf, shdr), &elf->sections);
	if (err)
		return err;
	elf->nr_sections = count;

	/*
	 * The rules get the budget first. Without symbols a frame is still shown as a number, but
	 * without rules all outer frames are lost.
	 */
	err = read_named_sections(elf, GET(elf, hdr, header, 0, e_shstrndx));
	if (!err || err == -ENOEXEC)
		err = read_symbols_of_type(elf, SHT_SYMTAB);
	if (err == -ENOEXEC)
		err = read_symbols_of_type(elf, SHT_DYNSYM);
	sb_free(elf->sections);
	return err;
}

/*
 * Fills a zeroed @image with tables of at most @budget bytes. Parsing briefly needs as much memory
 * again. Returns an error only for a lack of memory or a failed read, and not for a damaged file.
 */
int sb_image_parse(struct sb_image *image, const struct sb_source *source, size_t budget)
{
	struct elf elf = { .source = source, .image = image, .budget = budget };
	struct elf64_hdr header;
	int err;

	if (source->size < sizeof(header))
		return 0;
	err = source->read(source, &header, 0, sizeof(header));
	if (err || memcmp(header.e_ident, ELFMAG, SELFMAG) ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB ||
	    (header.e_ident[EI_CLASS] != ELFCLASS32 && header.e_ident[EI_CLASS] != ELFCLASS64))
		return err;
	elf.is_64bit = header.e_ident[EI_CLASS] == ELFCLASS64;
	image->word_size = elf.is_64bit ? 8 : 4;
	image->machine = header.e_machine;

	err = read_segments(&elf, &header);
	if (!err)
		err = read_sections(&elf, &header);
	if (err && err != -ENOEXEC) {
		sb_image_release(image);
		return err;
	}
	return 0;
}

void sb_image_release(struct sb_image *image)
{
	drop_symbols(image);
	sb_free(image->rules);
	memset(image, 0, sizeof(*image));
}
