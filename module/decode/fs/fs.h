/* SPDX-License-Identifier: GPL-2.0 */
/* Files and directories, by fd and by path. */
#ifndef SB_FS_H
#define SB_FS_H

#include "decode/common/common.h"
#include "shared/stream.h"

extern const struct sb_row sb_fd_rows[], sb_path_rows[], sb_vector_rows[];

/* descriptor.c */
extern const struct sb_type sb_fd_pair, sb_pipe_flags, sb_dup_flags, sb_close_range_flags;
/* A number among descriptors that stands for no open file. */
extern const struct sb_type sb_fd_bound;
extern const struct sb_type sb_eventfd_flags, sb_memfd_flags, sb_memfd_secret_flags;
extern const struct sb_type sb_userfaultfd_flags;

/* dirent.c */
extern const struct sb_type sb_dirents, sb_dirents64, sb_old_dirent;

/* fcntl.c */
extern const struct sb_type sb_fcntl_cmd, sb_fcntl_arg, sb_fcntl_result, sb_flock_cmd;

bool sb_load_file_status(const struct sb_view *view, const struct sb_type *type,
			 struct sb_bytes mem, struct sysbeauty_file_status *status);
bool sb_load_file_lock(const struct sb_view *view, const struct sb_type *type, struct sb_bytes mem,
		       struct sysbeauty_file_lock *request);

/* file_range.c */
extern const struct sb_type sb_whence, sb_offset_inout, sb_offset64_inout, sb_offset64_out;
extern const struct sb_type sb_fallocate_mode, sb_file_advice, sb_sync_range_flags;
extern const struct sb_type sb_splice_io_flags, sb_cachestat_range, sb_cachestat;

/* handle.c */
extern const struct sb_type sb_handle_in, sb_handle_out, sb_handle_mount_id, sb_handle_flags;

/* open.c: The mode stands just after the flags, and shows only if they create a file. */
extern const struct sb_type sb_open_flags, sb_open_mode, sb_open_how;
extern const struct sb_type sb_at_flags, sb_unlink_flags, sb_rename_flags;
extern const struct sb_type sb_access_mode, sb_access_flags;
/* Like sb_dirfd, where no path follows. */
extern const struct sb_type sb_fd_or_cwd;

/* stat.c */
/* A device number is major:minor. mknod's stands just after the mode, and shows for a device. */
extern const struct sb_type sb_file_mode, sb_device, sb_mknod_device;
extern const struct sb_type sb_stat, sb_stat64, sb_old_stat;
extern const struct sb_type sb_statx, sb_statx_flags, sb_statx_mask;

/* utime.c */
extern const struct sb_type sb_utimbuf, sb_utimes, sb_utimens, sb_utimens64;

/* vector_rows.c */
extern const struct sb_type sb_rw_flags;

/* xattr.c */
extern const struct sb_type sb_xattr_flags, sb_xattr_list, sb_xattr_args;
extern const struct sb_type sb_file_attr_in, sb_file_attr_out;

#endif
