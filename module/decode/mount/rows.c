// SPDX-License-Identifier: GPL-2.0
/* Whole file systems. */
#include "decode/common/fd.h"
#include "decode/common/path.h"
#include "decode/fs/open.h"
#include "decode/fs/stat.h"
#include "decode/row.h"
#include "decode/scalar.h"
#include "decode/string.h"
#include "mount.h"
#include "quota.h"
#include "statfs.h"
#include "statmount.h"

const struct sb_row sb_mount_rows[] = {
	SB_ROW(mount, SB_FILE, sb_long,
	       SB_ARG(dev_name, sb_path), SB_ARG(dir_name, sb_path), SB_ARG(type, sb_string),
	       SB_ARG(flags, sb_mount_flags), SB_ARG(data, sb_string)),
	SB_ROW(umount, SB_FILE, sb_long, SB_ARG(name, sb_path)),
	SB_ROW(umount2, SB_FILE, sb_long, SB_ARG(name, sb_path), SB_ARG(flags, sb_umount_flags)),
	SB_ROW(pivot_root, SB_FILE, sb_long, SB_ARG(new_root, sb_path), SB_ARG(put_old, sb_path)),
	SB_ROW(open_tree, SB_FILE | SB_DESC, sb_fd,
	       SB_ARG(dfd, sb_dirfd), SB_ARG(filename, sb_path), SB_ARG(flags, sb_open_tree_flags)),
	SB_ROW(open_tree_attr, SB_FILE | SB_DESC, sb_fd,
	       SB_ARG(dfd, sb_dirfd), SB_ARG(path, sb_path), SB_ARG(flags, sb_open_tree_flags),
	       SB_ARG(uattr, sb_mount_attr), SB_ARG(usize, sb_ulong)),
	SB_ROW(move_mount, SB_FILE | SB_DESC, sb_long,
	       SB_ARG(from_dfd, sb_dirfd), SB_ARG(from_pathname, sb_path), SB_ARG(to_dfd, sb_dirfd),
	       SB_ARG(to_pathname, sb_path), SB_ARG(flags, sb_move_mount_flags)),
	SB_ROW(fsopen, SB_DESC, sb_fd, SB_ARG(_fs_name, sb_string), SB_ARG(flags, sb_fsopen_flags)),
	SB_ROW(fspick, SB_FILE | SB_DESC, sb_fd,
	       SB_ARG(dfd, sb_dirfd), SB_ARG(path, sb_path), SB_ARG(flags, sb_fspick_flags)),
	SB_ROW(fsconfig, SB_FILE | SB_DESC, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(cmd, sb_fsconfig_cmd), SB_ARG(_key, sb_fsconfig_key),
	       SB_ARG(_value, sb_fsconfig_value), SB_ARG(aux, sb_fsconfig_aux)),
	SB_ROW(fsmount, SB_DESC, sb_fd,
	       SB_ARG(fs_fd, sb_fd), SB_ARG(flags, sb_fsmount_flags),
	       SB_ARG(attr_flags, sb_mount_attr_flags)),
	SB_ROW(mount_setattr, SB_FILE | SB_DESC, sb_long,
	       SB_ARG(dfd, sb_dirfd), SB_ARG(path, sb_path), SB_ARG(flags, sb_at_flags),
	       SB_ARG(uattr, sb_mount_attr), SB_ARG(usize, sb_ulong)),
	SB_ROW(statmount, 0, sb_long,
	       SB_ARG(req, sb_statmount_request), SB_ARG(buf, sb_statmount),
	       SB_ARG(bufsize, sb_ulong), SB_ARG(flags, sb_statmount_flags)),
	SB_ROW(listmount, 0, sb_long,
	       SB_ARG(req, sb_listmount_request), SB_ARG(mnt_ids, sb_listmount_ids),
	       SB_ARG(nr_mnt_ids, sb_ulong), SB_ARG(flags, sb_listmount_flags)),
	SB_ROW(statfs, SB_FILE, sb_long, SB_ARG(pathname, sb_path), SB_ARG(buf, sb_statfs)),
	SB_ROW(fstatfs, SB_DESC, sb_long, SB_ARG(fd, sb_fd), SB_ARG(buf, sb_statfs)),
	SB_ROW(statfs64, SB_FILE, sb_long,
	       SB_ARG(pathname, sb_path), SB_ARG(sz, sb_ulong), SB_ARG(buf, sb_statfs64)),
	SB_ROW(fstatfs64, SB_DESC, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(sz, sb_ulong), SB_ARG(buf, sb_statfs64)),
	SB_ROW(ustat, 0, sb_long, SB_ARG(dev, sb_device), SB_ARG(ubuf, sb_ustat)),
	SB_ROW(sysfs, 0, sb_long,
	       SB_ARG(option, sb_int), SB_ARG(arg1, sb_sysfs_arg1), SB_ARG(arg2, sb_sysfs_arg2)),
	SB_ROW(quotactl, SB_FILE, sb_long,
	       SB_ARG(cmd, sb_quota_cmd), SB_ARG(special, sb_path), SB_ARG(id, sb_quota_id),
	       SB_ARG(addr, sb_quota_addr)),
	SB_ROW(quotactl_fd, SB_DESC, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(cmd, sb_quota_cmd), SB_ARG(id, sb_quota_fd_id),
	       SB_ARG(addr, sb_quota_fd_addr)),
	SB_ROW(swapon, SB_FILE, sb_long,
	       SB_ARG(specialfile, sb_path), SB_ARG(swap_flags, sb_swap_flags)),
	SB_ROW(swapoff, SB_FILE, sb_long, SB_ARG(specialfile, sb_path)),
	SB_ROW(acct, SB_FILE, sb_long, SB_ARG(name, sb_path)),
	{}
};
