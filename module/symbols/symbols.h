/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Symbols
 *
 * A call's user addresses are its instruction pointer, the return addresses of its callers, and
 * the futexes that it uses. This layer unwinds the stack to find them, names them from ELF symbol
 * tables, and matches them against the symbols parameter. It reads no debug information and
 * demangles nothing, which is left to the command.
 *
 * A probe does the work at once if every file is in the cache and the budget allows. Otherwise it
 * defers the work: it saves a request, part of the stack and the mappings as facts, and a reader
 * walks those later.
 */
#ifndef SB_SYMBOLS_H
#define SB_SYMBOLS_H

#include "base/list.h"
#include "cache.h"
#include "decode/values.h"
#include "interpreter.h"

#define SB_STACK_MAX		32	/* the most frames that a line can show */
#define SB_SEARCH_DEPTH		64	/* the most frames that the symbols filter looks at */
#define SB_MAPPINGS_MAX		32	/* the most mappings that a record saves for a reader */

/* These calls replace the registers and the stack, so their callers are captured at entry. */
#define SB_ADDRS_AT_ENTRY	(SB_EXECS | SB_SIGRETURNS)

/* The symbol and the unwind rule of one address in a file. Each is looked up on first use. */
struct sb_site {
	const struct sb_symbol *symbol;
	const struct sb_rule *rule;
	u16 name_len;
	bool knows_symbol;
	bool knows_rule;
};

/* An address that a call was made from, or waits on. */
struct sb_user_addr {
	u64 address;
	const struct sb_cached *file;	/* NULL if the address is in no known file */
	u64 file_address;		/* the address within @file, as nm shows it */
	struct sb_site *site;		/* valid with a @file, until the next lookup */
	bool is_main;
	bool is_return;			/* a return address, so the byte before it is looked up */
};

struct sb_registers {
	u64 ip;
	u64 sp;
	u64 fp;
	u64 link;		/* the return address, if the innermost function has no frame */
	u64 goroutine;		/* meaningful only if the innermost function is Go's */
	u64 go_stack_end;	/* the end of that goroutine's stack, or 0 if it is not known */
};

/* What is wanted of a call's user addresses. A deferred call saves it as an SB_FACT_REQUEST. */
struct sb_request {
	struct sb_registers registers;
	u64 stack_top;		/* the stack pointer with which the program began */
	u32 filter;		/* the serial of the symbols to judge by, or 0 */
	u8 frames;		/* how many frames to show */
	bool name_futexes;
	bool is_call;		/* false if the thread stopped at an instruction, not after it */
	bool is_leaf;		/* @registers.link is sure to be the innermost caller */
	bool incomplete;	/* the futexes' mappings did not all fit */
};

/* A mapping with its file. */
struct sb_region {
	const struct sb_cached *file;	/* NULL if the mapping has no known file */
	u64 file_start;			/* the mapping's start within @file, as nm shows it */
	struct sb_mapping mapping;
};

/* A cached region of a process is valid for as long as none of these values changes. */
struct sb_epoch {
	u64 run;
	u32 pid;
	u32 changes;		/* a count of the changes to the process's mappings */
	u32 evictions;		/* a count of the evictions from the symbol cache */
	u32 tick;		/* jiffies; a file's ctime shows a write no sooner than this */
};

static inline bool sb_is_same_epoch(const struct sb_epoch *a, const struct sb_epoch *b)
{
	return a->tick == b->tick && a->changes == b->changes && a->run == b->run &&
	       a->pid == b->pid && a->evictions == b->evictions;
}

/**
 * struct sb_space - the address space that a walk looks at
 * @mm: the live address space, or NULL to use the mappings and the stack saved in @view
 * @view: the call's facts
 * @symbols: the filter that the request names, or NULL if that is no longer kept
 * @region: the region that was found last
 * @found: storage for a region that did not come from the per-CPU cache
 * @site: storage for the last site, in a reader
 * @epoch: the key for the per-CPU cache of regions
 * @trail: where this walk is being recorded for the per-CPU cache of walks, or NULL
 * @has_epoch: @epoch is valid, so that cache may be used
 * @may_wait: a probe may spin briefly for the mmap lock
 * @wait_until: the mark of the budget at which it stops spinning
 * @is_locked: the mmap lock is held. It is taken when it is first needed.
 * @is_busy: the walk stopped because it could not get the mmap lock
 * @missing: the mapping at which the walk stopped, because its file is not in the cache
 * @over_budget: the walk stopped because the budget ran out
 * @unnamed: an address has no name, for lack of data
 */
struct sb_space {
	struct mm_struct *mm;
	struct sb_view *view;
	const struct sb_symbols *symbols;
	const struct sb_region *region;
	struct sb_region found;
	struct sb_site site;
	struct sb_epoch epoch;
	struct sb_trail *trail;
	bool has_epoch;
	bool may_wait;
	int wait_until;
	bool is_locked;
	bool is_busy;
	struct sb_mapping *missing;
	bool over_budget;
	bool unnamed;
};

/* One value of the symbols and addr_range parameters. */
struct sb_symbols {
	struct sb_list *list;
	u32 range;
	u32 serial;
};

/*
 * The last few values of those parameters. A reader judges a deferred call by the value that was
 * in force when the call was made.
 */
struct sb_symbols_history {
	struct sb_symbols kept[16];
	u32 serial;
};

/* What one instance wants of a call's addresses. */
struct sb_wish {
	const struct sb_symbols *symbols;	/* the filter to apply, or NULL */
	struct sb_interpreters *interpreters;	/* or NULL */
	u8 frames;
	bool name_futexes;
	bool never_defers;	/* what is not in the cache gets no callers */
};

/* The result of walking a call's addresses. */
struct sb_finding {
	bool kept;		/* the call passes the symbols filter, or a reader is to decide */
	bool deferred;
	bool unresolved;	/* a name, a wanted caller or a sure verdict is missing */
	bool unjudged;		/* the filter might have kept it, had all addresses been known */
};

/* recent.c. The lookups are only for probes, and for a space that has an mm. */
int sb_recent_init(void);
void sb_recent_exit(void);
size_t sb_recent_bytes(void);
void sb_read_epoch(struct sb_space *space);
const struct sb_region *sb_recall_region(const struct sb_space *space, u64 address, bool is_code);
void sb_remember_region(const struct sb_space *space, u64 address, bool is_code);
struct sb_site *sb_recall_site(const struct sb_space *space, const struct sb_user_addr *addr);

/* walk.c */
bool sb_walk_user_addrs(struct sb_capture *cap, struct sb_space *space,
			const struct sb_request *request, struct sb_finding *finding);
struct sb_finding sb_give_up_user_addrs(struct sb_capture *cap, const struct sb_request *request);
bool sb_name_data(struct sb_capture *cap, const struct sb_mapping *mapping, u64 address);
const struct sb_mapping *sb_recorded_mapping(struct sb_view *view, u64 address, bool is_code);

/* unwind.c */
enum sb_step { SB_STEPPED, SB_OUTERMOST, SB_LOST };

/* How far below the stack pointer a frame may keep its frame pointer, as Go's do on arm64. */
#define SB_BELOW_STACK		16

/* The current frame of a walk up the stack. */
struct sb_frame {
	struct sb_registers registers;
	const struct sb_cached *callee;	/* the file of the previous frame */
	bool is_innermost;
	bool knows_fp;
	bool is_guess;		/* a step was taken from JIT code */
	bool is_interrupted;	/* by a signal, so its address follows no call */
};

void sb_find_go_stack(struct sb_capture *cap, struct sb_registers *registers);
bool sb_find_leaf_caller(struct sb_capture *cap, struct sb_registers *registers, u64 start,
			 u64 end);
enum sb_step sb_step_out(struct sb_capture *cap, struct sb_space *space,
			 const struct sb_request *request, const struct sb_user_addr *addr,
			 struct sb_frame *frame);

/* defer.c */
bool sb_is_ordinary_memory(struct mm_struct *mm, u64 address);
bool sb_defer_user_addrs(struct sb_capture *cap, struct mm_struct *mm,
			 const struct sb_request *request);

/* user_addrs.c */
bool sb_lock_space(struct sb_space *space);
struct sb_finding sb_capture_user_addrs(struct sb_capture *cap, struct pt_regs *regs,
					const struct sb_wish *wish);
void sb_capture_futex_mappings(struct sb_capture *cap);
int sb_name_object(struct sb_capture *cap, const struct sb_mapping *mapping, u64 address);

/* match.c */
int sb_symbols_compile(struct sb_list *list);
const struct sb_symbols *sb_symbols_add(struct sb_symbols_history *history, struct sb_list *list,
					u32 range);
const struct sb_symbols *sb_symbols_find(const struct sb_symbols_history *history, u32 serial);
void sb_symbols_forget(struct sb_symbols_history *history);
void sb_symbols_judge(const struct sb_symbols *symbols, const struct sb_user_addr *addr, int *work,
		      struct sb_verdict *verdict);

#endif
