// SPDX-License-Identifier: GPL-2.0
/*
 * Walks a call's user addresses: its futexes, its instruction pointer and its callers. A probe
 * runs the walk over live memory, and a reader runs the same walk over what a record has saved.
 */
#include "syscalls/futexes.h"
#include "trail.h"

#define SYMBOL_NAME_MAX		512
/* The most stack that the few innermost frames of a C library use. */
#define LIBRARY_FRAMES_MAX	512

#define MAPPING_COST		700
#define LOCATE_COST		450
#define FILE_COST		100
#define NAME_COST		500
#define ALIAS_COST		900

const struct sb_mapping *sb_recorded_mapping(struct sb_view *view, u64 address, bool is_code)
{
	const struct sb_fact *fact;

	sb_for_each_fact(fact, view) {
		view->work += SB_FACT_STEP_COST;
		if (fact->kind == SB_FACT_MAPPING &&
		    sb_mapping_holds((const struct sb_mapping *)fact->data, address, is_code))
			return (const struct sb_mapping *)fact->data;
	}
	return NULL;
}

/* Sets the region's file to @file, or to NULL if no segment of @file matches the mapping. */
static void set_region_file(struct sb_region *region, const struct sb_cached *file)
{
	const struct sb_mapping *mapping = &region->mapping;

	region->file = file && sb_image_address(&file->image, mapping->offset,
						mapping->is_code ? PF_X : PF_W, PAGE_SIZE,
						&region->file_start) ? file : NULL;
}

static noinline void find_region(struct sb_space *space, u64 address, bool is_code)
{
	struct sb_mapping *mapping = &space->found.mapping;
	const struct sb_cached *file = NULL;

	space->view->work += is_code ? MAPPING_COST : 3 * MAPPING_COST;
	space->region = &space->found;
	if (!space->mm) {
		mapping = (struct sb_mapping *)sb_recorded_mapping(space->view, address, is_code);
		space->found.mapping = mapping ? *mapping : (struct sb_mapping){};
	} else if (sb_lock_space(space)) {
		sb_find_mapping(space->mm, address, is_code, mapping);
	} else {
		return;
	}
	if (space->found.mapping.has_file) {
		file = sb_cache_find(&mapping->file);
		if (!file && !mapping->gave_up)
			space->missing = mapping;
	}
	set_region_file(&space->found, file);
	if (space->mm && !space->missing)
		sb_remember_region(space, address, is_code);
}

static bool has_stopped(const struct sb_space *space)
{
	return space->missing || space->over_budget || space->is_busy;
}

static void set_file(struct sb_user_addr *addr, const struct sb_region *region)
{
	addr->file = region->file;
	addr->file_address = region->file_start + (addr->address - region->mapping.start);
	addr->is_main = region->mapping.is_main;
}

/*
 * Finds the region and the file of @addr. Returns false if the address is in no mapping of the
 * wanted kind, or if the walk has to stop.
 */
static __always_inline bool locate(struct sb_space *space, bool is_code, struct sb_user_addr *addr)
{
	const struct sb_region *region = space->region;
	u64 inside = addr->address - addr->is_return;

	space->over_budget |= !sb_afford(&space->view->work, LOCATE_COST, SB_UNTIL_WALK);
	if (space->over_budget)
		return false;
	if (!sb_mapping_holds(&region->mapping, inside, is_code)) {
		space->region = space->has_epoch ? sb_recall_region(space, inside, is_code) : NULL;
		if (!space->region)
			find_region(space, inside, is_code);
		region = space->region;
		if (has_stopped(space) || !region->mapping.end)
			return false;
	}
	if (!region->file) {
		space->unnamed |= (is_code && !region->mapping.is_vdso) || region->mapping.gave_up;
		return true;
	}
	set_file(addr, region);
	space->unnamed |= region->file->image.lacks_symbols;
	if (space->mm) {
		addr->site = sb_recall_site(space, addr);
	} else {
		space->site = (struct sb_site){};
		addr->site = &space->site;
	}
	return true;
}

static noinline void find_symbol(const struct sb_user_addr *addr, int *work)
{
	const struct sb_image *image = &addr->file->image;
	struct sb_site *site = addr->site;
	u32 aliases = 0;

	site->symbol = sb_image_symbol(image, addr->file_address - addr->is_return, &aliases);
	if (site->symbol)
		site->name_len = strnlen(image->names + site->symbol->name, SYMBOL_NAME_MAX);
	site->knows_symbol = true;
	*work += aliases * ALIAS_COST;
}

/*
 * Adds a fact that names @addr. The name is copied, so that printing does not need the cache.
 * Returns NULL if there is no room, or if an SB_FACT_SYMBOL would have no symbol.
 */
static __always_inline struct sb_named_addr *
add_named_addr(struct sb_capture *cap, enum sb_fact_kind kind, u64 key,
	       const struct sb_user_addr *addr)
{
	static const struct sb_site nowhere = { .knows_symbol = true };
	const struct sb_site *site = addr->file ? addr->site : &nowhere;
	const struct sb_image *image;
	struct sb_named_addr *named;
	struct sb_fact *fact;

	if (unlikely(!site->knows_symbol))
		find_symbol(addr, &cap->view.work);
	cap->view.work += NAME_COST + 6 * site->name_len;
	if (!site->symbol && kind == SB_FACT_SYMBOL)
		return NULL;
	cap->view.slot = SB_NOTES;
	fact = sb_fact_begin(cap, kind, key, sizeof(*named) + site->name_len);
	if (!fact)
		return NULL;
	sb_fact_commit(cap, fact);

	named = (struct sb_named_addr *)fact->data;
	if (!addr->file) {
		*named = (struct sb_named_addr){ .address = addr->address };
		return named;
	}
	image = &addr->file->image;
	*named = (struct sb_named_addr){
		.address = addr->file_address, .symbol_len = site->name_len, .has_file = true,
	};
	if (unlikely(image->lacks_rules || (image->lacks_symbols && !site->symbol)))
		named->is_too_large = true;
	if (site->symbol) {
		const char *name = image->names + site->symbol->name;

		named->offset = addr->file_address - site->symbol->address;
		fact->cut = !!name[site->name_len];
		sb_copy_short(named->symbol, name, site->name_len);
	}
	return named;
}

/*
 * Adds an SB_FACT_SYMBOL for @address, if it has a symbol. Returns false if its file is not
 * cached.
 */
bool sb_name_data(struct sb_capture *cap, const struct sb_mapping *mapping, u64 address)
{
	const struct sb_cached *file = sb_cache_find(&mapping->file);
	struct sb_user_addr addr = {
		.address = untagged_addr(address), .site = &(struct sb_site){},
	};
	struct sb_region region = { .mapping = *mapping };

	sb_assert_in_rcu();
	set_region_file(&region, file);
	set_file(&addr, &region);
	add_named_addr(cap, SB_FACT_SYMBOL, address, &addr);
	return file;
}

/* The state of the walk for one call. */
struct walk {
	struct sb_capture *cap;
	struct sb_space *space;
	const struct sb_request *request;
	const struct sb_symbols *symbols;	/* NULL if no filter applies */
	struct sb_verdict verdict;
	const struct sb_cached *file;		/* the file of the last shown frame that had one */
	bool shows_too_few;
};

static struct sb_named_addr *add_frame(struct walk *walk, unsigned int depth,
				       const struct sb_user_addr *addr, bool is_guess)
{
	struct sb_named_addr *frame;

	if (addr->file && addr->file != walk->file) {
		size_t size = sb_named_file_size(addr->file->named);

		walk->cap->view.work += FILE_COST + size;
		walk->file = addr->file;
		if (!sb_capture_note(walk->cap, SB_FACT_IMAGE, depth, addr->file->named, size))
			return NULL;
	}
	frame = add_named_addr(walk->cap, SB_FACT_FRAME, depth, addr);
	if (frame)
		frame->is_guess = is_guess;
	return frame;
}

static bool is_judging(const struct walk *walk)
{
	return walk->symbols && !sb_verdict_is_final(walk->verdict, walk->symbols->list);
}

static void judge(struct walk *walk, const struct sb_user_addr *addr)
{
	sb_symbols_judge(walk->symbols, addr, &walk->cap->view.work, &walk->verdict);
	/* If a probe ran out of budget for a verdict, defer to a reader, which has more. */
	walk->space->over_budget |= walk->verdict.unsure && walk->space->mm;
}

static void walk_futexes(struct walk *walk)
{
	struct sb_space *space = walk->space;
	unsigned int i;
	u64 address;

	for (i = 0; sb_futex_address_at(&walk->cap->view, i, &address); i++) {
		struct sb_user_addr addr = { .address = untagged_addr(address) };

		if (!locate(space, false, &addr))
			space->unnamed |= walk->request->incomplete;
		if (has_stopped(space))
			return;
		if (is_judging(walk))
			judge(walk, &addr);
		if (walk->request->name_futexes)
			add_named_addr(walk->cap, SB_FACT_SYMBOL, address, &addr);
	}
}

/*
 * Returns true if the futex lies in the innermost frames of the waiter's stack. Where no caller is
 * known, that distinguishes one of musl's condition variables from a join.
 */
static bool waits_on_own_stack(struct walk *walk)
{
	u64 address;

	return sb_futex_address_at(&walk->cap->view, 0, &address) &&
	       untagged_addr(address) - walk->request->registers.sp < LIBRARY_FRAMES_MAX;
}

/*
 * Unwinds the stack, adding the wanted frames and judging each by the filter. The last frame gets
 * @is_last if no wanted frame is missing. Otherwise the line's frames end in "< ?".
 */
static void walk_callers(struct walk *walk)
{
	const struct sb_request *request = walk->request;
	struct sb_frame frame = { request->registers, .is_innermost = true, .knows_fp = true };
	struct sb_named_addr *shown = NULL;
	enum sb_step step = SB_STEPPED;
	unsigned int depth;

	for (depth = 0; depth < request->frames || is_judging(walk); depth++) {
		struct sb_user_addr addr = {
			.address = frame.registers.ip,
			.is_return = depth ? !frame.is_interrupted : request->is_call,
		};
		bool found = depth < SB_SEARCH_DEPTH && locate(walk->space, true, &addr);

		if (depth < request->frames && (found || !depth))
			shown = add_frame(walk, depth, &addr, frame.is_guess);
		if (!found) {
			step = SB_LOST;
			break;
		}
		if (is_judging(walk))
			judge(walk, &addr);
		if (shown && depth + 1 == request->frames) {
			shown->is_last = true;
			if (!is_judging(walk))
				break;
		}
		if (depth < request->frames && !shown)
			step = SB_LOST;
		else
			step = sb_step_out(walk->cap, walk->space, request, &addr, &frame);
		if (unlikely(frame.is_interrupted) && shown && depth < request->frames)
			shown->is_signal = true;
		if (step != SB_STEPPED || has_stopped(walk->space))
			break;
	}
	if (shown && step == SB_OUTERMOST)
		shown->is_last = true;
	if (shown && step == SB_LOST && !depth)
		shown->has_futex = waits_on_own_stack(walk);
	walk->shows_too_few = request->frames && !(shown && shown->is_last);
	walk->verdict.unsure |= step == SB_LOST || frame.is_guess;
}

static bool may_use_trail(const struct walk *walk)
{
	const struct sb_capture *cap = walk->cap;

	return walk->space->has_epoch && walk->request->frames && !walk->symbols &&
	       !cap->view.is_32bit && !cap->retrying;
}

static void find_callers(struct walk *walk)
{
	struct sb_space *space = walk->space;
	u32 start = walk->cap->view.size;

	if (may_use_trail(walk) && sb_follow_trail(walk->cap, space, walk->request))
		return;
	walk_callers(walk);
	if (space->trail && !has_stopped(space) && !space->unnamed && !walk->shows_too_few)
		sb_complete_trail(space->trail, &walk->cap->view, start);
	space->trail = NULL;
}

static struct sb_finding finding_of(const struct walk *walk)
{
	bool unsure = is_judging(walk) && (walk->verdict.unsure || walk->space->unnamed);
	struct sb_finding finding = {
		.kept = !walk->symbols || sb_verdict_passes(walk->verdict, walk->symbols->list),
	};

	finding.unjudged = unsure && !finding.kept;
	finding.unresolved = unsure ||
			     (finding.kept && (walk->space->unnamed || walk->shows_too_few));
	return finding;
}

/*
 * Carries out @request, and sets @finding. Returns false, having added nothing, if the file of
 * space->missing has to be loaded first, if the mmap lock is busy, or if a probe has run out of
 * budget. A reader that runs out of its own budget keeps what it has found.
 */
bool sb_walk_user_addrs(struct sb_capture *cap, struct sb_space *space,
			const struct sb_request *request, struct sb_finding *finding)
{
	struct walk walk = { cap, space, request, space->symbols };
	u32 size = cap->view.size;

	sb_assert_in_rcu();
	if (request->filter && !walk.symbols) {
		*finding = (struct sb_finding){ .unresolved = true, .unjudged = true };
		return true;
	}
	space->region = &space->found;
	if (space->mm)
		sb_read_epoch(space);
	if (walk.symbols || request->name_futexes)
		walk_futexes(&walk);
	if (!space->missing && !space->is_busy)
		find_callers(&walk);
	if (space->missing || space->is_busy || (space->over_budget && space->mm)) {
		sb_capture_rewind(cap, size);
		return false;
	}
	walk.verdict.unsure |= space->over_budget;
	*finding = finding_of(&walk);
	return true;
}

/* Records only the instruction pointer, for a call whose mappings cannot be looked at. */
struct sb_finding sb_give_up_user_addrs(struct sb_capture *cap, const struct sb_request *request)
{
	const struct sb_user_addr addr = { .address = request->registers.ip };

	if (request->frames)
		add_named_addr(cap, SB_FACT_FRAME, 0, &addr);
	return (struct sb_finding){
		.kept = !request->filter, .unresolved = true, .unjudged = request->filter,
	};
}
