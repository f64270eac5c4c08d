/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Interpreters
 *
 * The command can give an instance a table that says where a process's interpreter keeps its
 * frames; see shared/interpreter.h. A call with callers then also gets each frame's position and an
 * id for its code object.
 *
 * A code object may be freed, or its process may exit, before the command gets to that call. So the
 * first use of each is copied to the instance, from which the command fetches it. Making names out
 * of those bytes is the command's job, and only its stream has these frames.
 */
#ifndef SB_INTERPRETER_H
#define SB_INTERPRETER_H

#include <linux/hashtable.h>
#include <linux/mutex.h>

#include "capture/capture.h"
#include "shared/interpreter.h"

/* The members that are read of frames, code and parts must lie within this many bytes. */
#define SB_OBJECT_SPAN		256
#define SB_HINT_BITS		10
#define SB_KNOWN_BITS		13

/* The data of an SB_FACT_INTERPRETED. The fact is marked as cut if there were more frames. */
struct sb_interpreted_frame {
	u64 code;
	s32 position;
	u32 is_entry;
};

/*
 * A code object that has been copied. CPUs write the members without a lock, so @seal is a sum of
 * the key, @id and a tick, and shows that all three belong together.
 */
struct sb_known_code {
	u64 id;
	u64 seal;
	unsigned long since;	/* the tick in which it was copied */
};

/**
 * struct sb_interpreters - one instance's tables, and the code objects that it has yet to hand over
 * @tables: by the layout of an address space, which a fork keeps and an exec changes. Under RCU.
 * @by_age: the same, the oldest first
 * @nr_tables: how many there are
 * @mutex: serialises changes to the three above, and fetches
 * @secret: keeps a program from choosing the ids of its code objects
 * @hints: where a thread's state was last found. Anyone may overwrite one, so each use checks it.
 * @known: by their keys. A lost entry only costs another copy.
 * @lock: protects @used, and the bytes from there on
 * @used: how many bytes of @codes are in use
 * @codes: a series of struct sysbeauty_code
 */
struct sb_interpreters {
	DECLARE_HASHTABLE(tables, 8);
	struct list_head by_age;
	unsigned int nr_tables;
	struct mutex mutex; /* see above */
	u64 secret;
	u64 hints[1 << SB_HINT_BITS];
	struct sb_known_code known[1 << SB_KNOWN_BITS];
	raw_spinlock_t lock; /* see above */
	u32 used;
	u8 codes[SYSBEAUTY_CODES_SIZE];
};

/* interpreters.c */
struct sb_interpreters *sb_interpreters_create(void);
void sb_interpreters_destroy(struct sb_interpreters *interpreters);
int sb_add_interpreter(struct sb_interpreters *interpreters,
		       const struct sysbeauty_interpreter *table);
bool sb_find_interpreter(struct sb_interpreters *interpreters, const struct mm_struct *mm,
			 struct sysbeauty_interpreter *table);
bool sb_keep_code(struct sb_interpreters *interpreters, const void *code, size_t size);
int sb_fetch_codes(struct sb_interpreters *interpreters, const struct sysbeauty_codes *request);

/* interpreted.c */
void sb_capture_interpreted(struct sb_capture *cap, struct sb_interpreters *interpreters,
			    const struct mm_struct *mm, u64 sp, unsigned int frames);

#endif
