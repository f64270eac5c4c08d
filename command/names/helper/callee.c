// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the function that is called by the instruction before a return address. Decoding x86 code
 * backwards is a guess, so the result is accepted only if it is exactly the start of a function, or
 * an imported symbol.
 */
#include "helper.h"

#define X86_CALL		"\xe8"
#define X86_CALL_BY_SLOT	"\xff\x15"
#define X86_JUMP_BY_SLOT	"\xff\x25"
#define X86_ENDBR64		"\xf3\x0f\x1e\xfa"
#define X86_BND			"\xf2"

#define ARM64_IS_BL(word)	((word) >> 26 == 0x25)
#define ARM64_BTI_C		0xd503245f
#define ARM64_IS_ADRP_X16(word)	(((word) & 0x9f00001f) == 0x90000010)
#define ARM64_IS_LDR_X17(word)	(((word) & 0xffc003ff) == 0xf9400211)

static const char *bytes_at(Elf *elf, __u64 address, size_t len)
{
	size_t size;
	const char *file = elf_rawfile(elf, &size);
	GElf_Phdr segment;

	for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
		__u64 into = address - segment.p_vaddr, offset = segment.p_offset + into;

		if (segment.p_type == PT_LOAD && into < segment.p_filesz && offset < size &&
		    len <= size - offset)
			return file + offset;
	}
	return NULL;
}

static __u32 word_at(Elf *elf, __u64 address)
{
	const char *bytes = bytes_at(elf, address, sizeof(__u32));
	__u32 word = 0;

	if (bytes)
		memcpy(&word, bytes, sizeof(word));
	return word;
}

static bool has_at(Elf *elf, __u64 address, const char *code)
{
	const char *bytes = bytes_at(elf, address, strlen(code));

	return bytes && !memcmp(bytes, code, strlen(code));
}

/*
 * If the instruction that ends at @end consists of @opcode and a 32-bit displacement, returns the
 * address that it refers to. Otherwise returns 0.
 */
static __u64 x86_operand(Elf *elf, __u64 end, const char *opcode)
{
	__u64 distance_at = end - sizeof(__s32);

	return has_at(elf, distance_at - strlen(opcode), opcode) ?
	       end + (__s32)word_at(elf, distance_at) : 0;
}

/* Returns the GOT slot through which the PLT entry at @entry jumps, or 0 if it is no such entry. */
static __u64 x86_slot_of(Elf *elf, __u64 entry)
{
	entry += has_at(elf, entry, X86_ENDBR64) ? strlen(X86_ENDBR64) : 0;
	entry += has_at(elf, entry, X86_BND);
	return x86_operand(elf, entry + strlen(X86_JUMP_BY_SLOT) + sizeof(__s32), X86_JUMP_BY_SLOT);
}

static __s64 signed_field(__u64 field, unsigned int bits)
{
	return (__s64)(field << (64 - bits)) >> (64 - bits);
}

static __u64 arm64_slot_of(Elf *elf, __u64 entry)
{
	__u32 page, load;

	entry += word_at(elf, entry) == ARM64_BTI_C ? sizeof(__u32) : 0;
	page = word_at(elf, entry);
	load = word_at(elf, entry + sizeof(__u32));
	if (!ARM64_IS_ADRP_X16(page) || !ARM64_IS_LDR_X17(load))
		return 0;
	return (entry & ~0xfffULL) + signed_field((page >> 5) << 2 | (page >> 29 & 3), 21) * 4096 +
	       (load >> 10 & 0xfff) * sizeof(__u64);
}

/*
 * Returns the name of the symbol that the dynamic linker resolves into @slot, or NULL. If @slot is
 * a GOT entry that points into this file, stores that address in @target instead.
 */
static const char *import_at(Elf *elf, __u64 slot, __u64 *target)
{
	Elf_Scn *section = NULL;

	while (slot && (section = elf_nextscn(elf, section))) {
		GElf_Shdr header, table;
		GElf_Rela relocation;
		GElf_Sym entry;
		Elf_Data *data;
		Elf_Scn *symbols;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
			continue;
		data = elf_getdata(section, NULL);
		symbols = elf_getscn(elf, header.sh_link);
		for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
			int index = GELF_R_SYM(relocation.r_info);

			if (relocation.r_offset != slot)
				continue;
			/* Trust only the GOT: a pointer in .data may have changed at run time. */
			if (GELF_R_TYPE(relocation.r_info) == R_X86_64_RELATIVE &&
			    gelf_getshdr(section_named(elf, ".got"), &table) &&
			    slot - table.sh_addr < table.sh_size)
				*target = relocation.r_addend;
			if (!index || GELF_R_TYPE(relocation.r_info) == R_X86_64_64 ||
			    !gelf_getshdr(symbols, &table) ||
			    !gelf_getsym(elf_getdata(symbols, NULL), index, &entry) ||
			    GELF_ST_TYPE(entry.st_info) == STT_OBJECT)
				return NULL;
			return elf_strptr(elf, table.sh_link, entry.st_name);
		}
	}
	return NULL;
}

void find_callee(struct object *object, __u64 return_address, struct answer *answer)
{
	__u64 target = 0, slot = 0, call = return_address - sizeof(__u32);
	const struct symbol *symbol;
	Elf *elf = object->elf;
	const char *name;
	GElf_Ehdr file;

	/*
	 * Skip Go. It calls assembly through generated wrappers that end in a jump, and those would
	 * show up as tail calls of functions that are not in the source.
	 */
	if (object->go_table || !gelf_getehdr(elf, &file))
		return;
	if (file.e_machine == EM_X86_64) {
		target = x86_operand(elf, return_address, X86_CALL);
		slot = target ? x86_slot_of(elf, target) :
				x86_operand(elf, return_address, X86_CALL_BY_SLOT);
	} else if (file.e_machine == EM_AARCH64 && ARM64_IS_BL(word_at(elf, call))) {
		target = call + signed_field(word_at(elf, call), 26) * sizeof(__u32);
		slot = arm64_slot_of(elf, target);
	}
	symbol = target ? symbol_at(object, target) : NULL;
	name = symbol ? NULL : import_at(elf, slot, &target);
	symbol = name || !target ? NULL : symbol_at(object, target);
	if (symbol && symbol->start == target) {
		name = symbol->name;
		answer->callee_address = target;
	}
	if (!name)
		return;
	snprintf(answer->callee_symbol, NAME_SIZE, "%.*s", (int)strcspn(name, "@"), name);
	put_readable(answer->callee, name, false);
}
