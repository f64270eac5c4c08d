// SPDX-License-Identifier: GPL-2.0
/*
 * A call's places: its instruction pointer, its callers and its futexes. The
 * same walk serves a probe, over live memory, and a reader, over a record.
 */
#include "arch.h"
#include "futexes.h"
#include "place.h"

#define SYMBOL_NAME_MAX		512
/* The program chooses its names, and preemption is off while globs go through them. */
#define GLOBBED_MAX		SZ_64K

/* The vDSO is in no file, and it is where 32-bit x86 makes every call. */
static const struct sb_rule vdso32_rule = {
	.base = SB_BASE_SP, .frame_offset = SB_VDSO32_FRAME,
	.ra = SB_SAVED_ON_STACK, .ra_offset = -4,
	.fp = SB_SAVED_ON_STACK, .fp_offset = -SB_VDSO32_FRAME,
};

const struct sb_mapping *sb_recorded_mapping(const struct sb_view *view, u64 address, bool is_code)
{
	const struct sb_fact *fact;

	sb_for_each_fact(fact, view)
		if (fact->kind == SB_FACT_MAPPING &&
		    sb_mapping_holds((const struct sb_mapping *)fact->data, address, is_code))
			return (const struct sb_mapping *)fact->data;
	return NULL;
}

static void enter_mapping(struct sb_space *space, u64 address, bool is_code)
{
	struct sb_mapping *mapping = &space->mapping;

	if (space->mm) {
		sb_find_mapping(space->mm, address, is_code, mapping);
	} else {
		mapping = (struct sb_mapping *)sb_recorded_mapping(space->view, address, is_code);
		space->mapping = mapping ? *mapping : (struct sb_mapping){};
	}
	space->file = space->mapping.has_file ? sb_cache_find(&mapping->file) : NULL;
	if (space->mapping.has_file && !space->file && !mapping->gave_up)
		space->missing = mapping;
}

/* False if @address is no place of that kind at all, or if its file has to be loaded first. */
static bool locate(struct sb_space *space, u64 address, bool is_code, struct sb_place *place)
{
	const struct sb_mapping *mapping = &space->mapping;
	u64 start;

	*place = (struct sb_place){ .address = address, .is_code = is_code };
	if (!sb_mapping_holds(mapping, address - is_code, is_code))
		enter_mapping(space, address - is_code, is_code);
	if (space->missing || !mapping->end)
		return false;
	if (space->file && sb_image_address(&space->file->image, mapping->offset,
					    is_code ? PF_X : PF_W, PAGE_SIZE, &start)) {
		place->file = space->file;
		place->file_address = start + (address - mapping->start);
		place->is_main = mapping->is_main;
	} else if ((is_code && !mapping->is_vdso) || mapping->gave_up) {
		space->unresolved = true;
	}
	return true;
}

static bool read_stack(struct sb_space *space, const struct sb_request *request, u64 address,
		       size_t size, u64 *word)
{
	const struct sb_fact *stack;

	*word = 0;
	if (space->mm)
		return !copy_from_user_nofault(word, sb_user(address), size);
	stack = sb_fact_in(space->view, SB_NOTES, SB_FACT_STACK, request->registers.sp);
	if (!stack || address - stack->key >= stack->len)
		return false;
	*word = sb_load(sb_bytes_of(stack), address - stack->key, size);
	return true;
}

/* A frame or link register of zero is one whose value is not known. */
static bool step_out(struct sb_space *space, const struct sb_request *request,
		     const struct sb_place *place, struct sb_registers *now)
{
	size_t word = place->file ? place->file->image.word_size : sizeof(u32);
	const struct sb_rule *rule = NULL;
	u64 frame;

	if (place->file)
		rule = sb_image_rule(&place->file->image, place->file_address - 1);
	else if (space->mapping.is_vdso && place->address == request->registers.ip &&
		 space->view->is_32bit && SB_VDSO32_FRAME > 0)
		rule = &vdso32_rule;
	if (!rule || (rule->base == SB_BASE_FP && !now->fp))
		return false;

	frame = (rule->base == SB_BASE_FP ? now->fp : now->sp) + rule->frame_offset;
	if (frame < now->sp || (frame == now->sp && rule->ra == SB_SAVED_ON_STACK))
		return false;
	if (rule->ra == SB_SAVED_IN_PLACE) {
		now->ip = now->link;
	} else if (!read_stack(space, request, frame + rule->ra_offset, word, &now->ip)) {
		space->unresolved = true;
		return false;
	}
	if (rule->fp == SB_SAVED_ON_STACK)
		read_stack(space, request, frame + rule->fp_offset, word, &now->fp);
	else if (rule->fp == SB_SAVED_UNKNOWN)
		now->fp = 0;
	now->ip = sb_code_address(now->ip);
	now->sp = frame;
	now->link = 0;
	return now->ip;
}

/* Names are copied, so that printing needs no cache. An SB_FACT_SYMBOL needs a symbol. */
static void add_place(struct sb_capture *cap, enum sb_fact_kind kind, u64 key,
		      const struct sb_place *place)
{
	struct sb_named_place named = { .address = place->address };
	const char *symbol_name = "", *file_name = "";
	const struct sb_symbol *symbol = NULL;
	struct sb_fact *fact;

	if (place->file) {
		symbol = sb_image_symbol(&place->file->image, place->file_address - place->is_code);
		named.address = place->file_address - (symbol ? symbol->address : 0);
		file_name = place->file->name;
	}
	if (symbol)
		symbol_name = place->file->image.names + symbol->name;
	else if (kind == SB_FACT_SYMBOL)
		return;
	named.symbol_len = strnlen(symbol_name, SYMBOL_NAME_MAX);
	named.file_len = strlen(file_name);

	cap->view.slot = SB_NOTES;
	fact = sb_fact_begin(cap, kind, key, sizeof(named) + named.symbol_len + named.file_len);
	if (fact) {
		struct sb_named_place *to = (struct sb_named_place *)fact->data;

		*to = named;
		memcpy(to->names, symbol_name, named.symbol_len);
		memcpy(to->names + named.symbol_len, file_name, named.file_len);
		fact->cut = !!symbol_name[named.symbol_len];
		sb_fact_commit(cap, fact);
	}
}

static void judge(struct sb_space *space, const struct sb_symbols *symbols,
		  const struct sb_place *place, struct sb_verdict *verdict)
{
	if (space->globbed < GLOBBED_MAX)
		space->globbed += sb_symbols_judge(symbols, place, verdict);
	else
		space->unresolved = true;
}

static void walk_futexes(struct sb_capture *cap, struct sb_space *space, bool name,
			 const struct sb_symbols *symbols, struct sb_verdict *verdict)
{
	struct sb_place place;
	unsigned int i;
	u64 address;

	for (i = 0; !space->missing && sb_futex_address_at(&cap->view, i, &address); i++) {
		locate(space, untagged_addr(address), false, &place);
		if (symbols)
			judge(space, symbols, &place, verdict);
		if (name)
			add_place(cap, SB_FACT_SYMBOL, address, &place);
	}
}

static void walk_callers(struct sb_capture *cap, struct sb_space *space,
			 const struct sb_request *request, const struct sb_symbols *symbols,
			 struct sb_verdict *verdict)
{
	unsigned int depth = symbols ? SB_SEARCH_DEPTH : request->frames, i;
	struct sb_registers now = request->registers;
	struct sb_place place;

	for (i = 0; i < depth; i++) {
		if (i && !step_out(space, request, &place, &now))
			return;
		if (!locate(space, now.ip, true, &place)) {
			space->unresolved |= request->incomplete;
			return;
		}
		if (symbols)
			judge(space, symbols, &place, verdict);
		if (i < request->frames)
			add_place(cap, SB_FACT_FRAME, i, &place);
	}
}

/* With SB_NEEDS_FILE it has added nothing, and space->missing says which. */
enum sb_outcome sb_walk_places(struct sb_capture *cap, struct sb_space *space,
			       const struct sb_request *request)
{
	const struct sb_symbols *symbols;
	struct sb_verdict verdict = {};
	u32 size = cap->view.size;

	symbols = request->filter ? sb_symbols_find(request->filter) : NULL;
	if (request->filter && !symbols) {
		space->unresolved = true;
		return SB_LEAVE_OUT;
	}
	if (symbols || request->name_futexes)
		walk_futexes(cap, space, request->name_futexes, symbols, &verdict);
	if (!space->missing)
		walk_callers(cap, space, request, symbols, &verdict);
	if (space->missing) {
		cap->view.size = size;
		cap->view.next = 0;
		return SB_NEEDS_FILE;
	}
	return !symbols || sb_verdict_passes(verdict, symbols->list) ? SB_KEEP : SB_LEAVE_OUT;
}
