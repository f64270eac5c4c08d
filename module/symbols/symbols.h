/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Symbols
 *
 * An address is an address that a call was made from or waits on. This layer names addresses,
 * unwinds to a call's callers, and matches them against the symbols parameter. A probe does
 * that at once if every file is in the cache and the budget allows. Otherwise it defers: it
 * keeps a request, the stack and the mappings as facts, and a reader walks those.
 */
#ifndef SB_SYMBOLS_H
#define SB_SYMBOLS_H

#include "base/list.h"
#include "cache.h"
#include "decode/values.h"

#define SB_STACK_MAX		32	/* frames that a line can show */
#define SB_SEARCH_DEPTH		64	/* and that the symbols filter looks at */
#define SB_MAPPINGS_MAX		32	/* that a record takes along for a reader */

/* Rows at whose exit the registers and the stack are no longer the caller's. */
#define SB_ADDRS_AT_ENTRY	(SB_EXECS | SB_SIGRETURNS)

/* What a file's tables say of one address. Each half is looked up when it is first needed. */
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
	const struct sb_cached *file;	/* NULL if it lies in none that we know */
	u64 file_address;		/* as nm has it */
	struct sb_site *site;		/* with a @file, and until the next address is found */
	bool is_main;
	bool is_return;			/* it is just after the instruction that counts */
};

struct sb_registers {
	u64 ip;
	u64 sp;
	u64 fp;
	u64 link;		/* the return address, if the innermost function has no frame */
	u64 goroutine;		/* if the innermost function is Go's */
	u64 go_stack_end;	/* that goroutine's, once it is known; else 0 */
};

/* An SB_FACT_REQUEST: what is wanted of a call's addresses. */
struct sb_request {
	struct sb_registers registers;
	u64 stack_top;		/* the stack pointer with which the program began */
	u32 filter;		/* the serial of the symbols to judge by, or 0 */
	u8 frames;		/* to show */
	bool name_futexes;
	bool is_call;		/* else the thread stopped at an instruction, not after it */
	bool is_leaf;		/* @registers.link is sure to be the innermost caller */
	bool incomplete;	/* the futexes' mappings did not all fit */
};

/* A mapping with its file. */
struct sb_region {
	const struct sb_cached *file;	/* NULL if it has none that we know */
	u64 file_start;			/* where it begins, as nm has it */
	struct sb_mapping mapping;
};

/* For as long as all of this stays the same, so do the regions of a process. */
struct sb_epoch {
	u64 run;
	u32 pid;
	u32 changes;		/* to its mappings */
	u32 evictions;		/* from the cache */
	u32 tick;		/* a write to a file shows in its ctime no sooner either */
};

/* One process's memory: as it is now, or else as a record has kept it. */
struct sb_space {
	struct mm_struct *mm;
	struct sb_view *view;
	const struct sb_symbols *symbols;	/* those of the request; NULL if they are gone */
	const struct sb_region *region;	/* the last one found */
	struct sb_region found;		/* room for that, */
	struct sb_site site;		/* and for a reader's last site */
	struct sb_epoch epoch;
	bool has_epoch;
	bool may_wait;			/* for the mmap lock, */
	bool is_locked;			/* which is taken when it is first needed */
	bool is_busy;			/* stopped, since it could not be had */
	struct sb_mapping *missing;	/* or here, for a file that is not in the cache */
	bool over_budget;		/* or stopped for that */
	bool unnamed;			/* an address has no name for lack of data */
};

/* One value of the symbols and addr_range parameters. */
struct sb_symbols {
	struct sb_list *list;
	u32 range;
	u32 serial;
};

/* A reader judges a call by the values in force when it was made, so the last few are kept. */
struct sb_symbols_history {
	struct sb_symbols kept[16];
	u32 serial;
};

/* What one instance wants of a call's addresses. */
struct sb_wish {
	const struct sb_symbols *symbols;	/* to judge by, or NULL */
	u8 frames;
	bool name_futexes;
};

/* What came of a call's addresses. */
struct sb_finding {
	bool kept;		/* it passes the symbols filter, or a reader is to say */
	bool deferred;
	bool unresolved;	/* a name, a wanted caller or a sure verdict is missing */
	bool unjudged;		/* the filter might have kept it, had all addresses been known */
};

/* recent.c: in a probe, for a space that has an mm. */
int sb_recent_init(void);
void sb_recent_exit(void);
size_t sb_recent_bytes(void);
void sb_read_epoch(struct sb_space *space);
const struct sb_region *sb_recall_region(const struct sb_space *space, u64 address, bool is_code);
void sb_remember_region(const struct sb_space *space, u64 address, bool is_code);
struct sb_site *sb_recall_site(const struct sb_space *space, const struct sb_user_addr *addr);

/* walk.c. Call under RCU. */
bool sb_walk_user_addrs(struct sb_capture *cap, struct sb_space *space,
			const struct sb_request *request, struct sb_finding *finding);
struct sb_finding sb_give_up_user_addrs(struct sb_capture *cap, const struct sb_request *request);
bool sb_name_data(struct sb_capture *cap, const struct sb_mapping *mapping, u64 address);
const struct sb_mapping *sb_recorded_mapping(struct sb_view *view, u64 address, bool is_code);

/* unwind.c */
enum sb_step { SB_STEPPED, SB_OUTERMOST, SB_LOST };

/* How far below the stack pointer a frame may keep its frame pointer, as Go's do on arm64. */
#define SB_BELOW_STACK		16

/* A walk up the stack. */
struct sb_frame {
	struct sb_registers registers;
	const struct sb_cached *callee;	/* the file of the frame before */
	bool is_innermost;
	bool knows_fp;
	bool is_guess;		/* a step was taken from JIT code */
};

void sb_find_go_stack(struct sb_capture *cap, struct sb_registers *registers);
bool sb_find_leaf_caller(struct sb_capture *cap, struct sb_registers *registers, u64 start,
			 u64 end);
enum sb_step sb_step_out(struct sb_capture *cap, const struct sb_space *space,
			 const struct sb_request *request, const struct sb_user_addr *addr,
			 struct sb_frame *frame);

/* defer.c. Call with the mmap lock. */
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
