/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A description of one mapping of a process, which holds no references and so can be stored in a
 * record. It identifies the mapped file. The file's symbols are in cache.h.
 */
#ifndef SB_MAPPING_H
#define SB_MAPPING_H

#include <linux/mm_types.h>

/* Identifies a file's contents. Any write changes the ctime, and no user can set that back. */
struct sb_file_id {
	u64 inode;
	u64 size;
	u64 ctime;
	u32 device;
	u32 generation;
};

/* A range of a process's memory, and the file behind it. */
struct sb_mapping {
	struct sb_file_id file;
	u64 start;
	u64 end;
	u64 offset;
	u32 pid;		/* the reader looks for the file under this process's root, */
	u32 parent;		/* and then under its parent's */
	bool has_file;
	bool is_code;
	bool is_main;		/* the program, not a library */
	bool is_vdso;
	bool gave_up;		/* the reader could not get the file */
	char path[];		/* present only in a fact */
};

void sb_identify(const struct inode *inode, struct sb_file_id *id);
struct file *sb_find_mapping(struct mm_struct *mm, u64 address, bool is_code,
			     struct sb_mapping *mapping);

static inline bool sb_mapping_holds(const struct sb_mapping *mapping, u64 address, bool is_code)
{
	return address >= mapping->start && address < mapping->end && mapping->is_code == is_code;
}

#endif
