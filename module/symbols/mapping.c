// SPDX-License-Identifier: GPL-2.0
/* Finds the mapping and the file that an address belongs to. */
#include <linux/fs.h>
#include <linux/mm.h>

#include "base/compat.h"
#include "mapping.h"

/* mprotect() and mlock() can split .bss. */
#define MAX_BSS_PIECES	4

void sb_identify(const struct inode *inode, struct sb_file_id *id)
{
	struct timespec64 ctime = inode_get_ctime(inode);

	*id = (struct sb_file_id){
		.inode = inode->i_ino,
		.size = i_size_read(inode),
		.ctime = ctime.tv_sec * NSEC_PER_SEC + ctime.tv_nsec,
		.device = inode->i_sb->s_dev,
		.generation = inode->i_generation,
	};
}

/*
 * Returns the mapping of a file's data that @vma is or continues, or NULL. The .bss section is
 * anonymous memory that directly follows such a mapping.
 */
static struct vm_area_struct *data_of(struct mm_struct *mm, struct vm_area_struct *vma)
{
	int pieces = MAX_BSS_PIECES;

	while (vma && !vma->vm_file && pieces--)
		vma = vma_lookup(mm, vma->vm_start - 1);
	return vma && vma->vm_file && (vma->vm_flags & (VM_WRITE | VM_SHARED)) == VM_WRITE ? vma :
											     NULL;
}

/*
 * Describes the code, or else the program data, at @address. @mapping is left empty if there is no
 * such thing there. Returns the mapped file or NULL. The file is valid while the mmap lock is
 * held.
 */
struct file *sb_find_mapping(struct mm_struct *mm, u64 address, bool is_code,
			     struct sb_mapping *mapping)
{
	struct vm_area_struct *found = vma_lookup(mm, address);
	struct vm_area_struct *vma = is_code ? found : data_of(mm, found);
	const struct file *program;

	sb_assert_mmap_locked(mm);
	memset(mapping, 0, sizeof(*mapping));
	if (!vma || (is_code && !(vma->vm_flags & VM_EXEC)))
		return NULL;
	mapping->start = vma->vm_start;
	mapping->end = found->vm_end;
	mapping->is_code = is_code;
	mapping->is_vdso = vma->vm_start == (unsigned long)mm->context.vdso;
	if (!vma->vm_file || !S_ISREG(file_inode(vma->vm_file)->i_mode))
		return NULL;

	mapping->has_file = true;
	mapping->offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
	sb_identify(file_inode(vma->vm_file), &mapping->file);
	rcu_read_lock();
	program = rcu_dereference(mm->exe_file);
	mapping->is_main = program && program->f_path.dentry == sb_file_path(vma->vm_file)->dentry;
	rcu_read_unlock();
	return vma->vm_file;
}
