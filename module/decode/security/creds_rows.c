// SPDX-License-Identifier: GPL-2.0
/* User and group ids. A 32-bit program has each call twice: the plain name takes 16-bit ids. */
#include "decode/fs/fs.h"
#include "security.h"

/* With no room, getgroups() only counts. */
static bool has_room(struct sb_view *view)
{
	return sb_succeeded(view->call) && (int)view->call->args[0];
}

static const struct sb_type id_out = { SB_OUT(sb_uid) };
static const struct sb_type old_id_out = { SB_OUT(sb_old_uid) };
static const struct sb_type groups_in = { SB_IN(sb_uid), SB_ELEMENTS(0) };
static const struct sb_type old_groups_in = { SB_IN(sb_old_uid), SB_ELEMENTS(0) };
static const struct sb_type groups_out = {
	SB_OUT(sb_uid), SB_ELEMENTS(SB_RESULT), .filled = has_room,
};

static const struct sb_type old_groups_out = {
	SB_OUT(sb_old_uid), SB_ELEMENTS(SB_RESULT), .filled = has_room,
};

const struct sb_row sb_creds_rows[] = {
	SB_ROW(getuid, 0, sb_uid),
	SB_ROW(geteuid, 0, sb_uid),
	SB_ROW(getgid, 0, sb_uid),
	SB_ROW(getegid, 0, sb_uid),
	SB_ROW(getresuid, 0, sb_long,
	       SB_ARG(ruidp, old_id_out), SB_ARG(euidp, old_id_out), SB_ARG(suidp, old_id_out)),
	SB_ROW(getresgid, 0, sb_long,
	       SB_ARG(rgidp, old_id_out), SB_ARG(egidp, old_id_out), SB_ARG(sgidp, old_id_out)),
	SB_ROW(getgroups, 0, sb_long,
	       SB_ARG(gidsetsize, sb_int), SB_ARG(grouplist, old_groups_out)),
	SB_ROW(setuid, 0, sb_long, SB_ARG(uid, sb_old_uid)),
	SB_ROW(setgid, 0, sb_long, SB_ARG(gid, sb_old_uid)),
	SB_ROW(setfsuid, 0, sb_uid, SB_ARG(uid, sb_old_uid)),
	SB_ROW(setfsgid, 0, sb_uid, SB_ARG(gid, sb_old_uid)),
	SB_ROW(setreuid, 0, sb_long,
	       SB_ARG(ruid, sb_old_uid), SB_ARG(euid, sb_old_uid)),
	SB_ROW(setregid, 0, sb_long,
	       SB_ARG(rgid, sb_old_uid), SB_ARG(egid, sb_old_uid)),
	SB_ROW(setresuid, 0, sb_long,
	       SB_ARG(ruid, sb_old_uid), SB_ARG(euid, sb_old_uid), SB_ARG(suid, sb_old_uid)),
	SB_ROW(setresgid, 0, sb_long,
	       SB_ARG(rgid, sb_old_uid), SB_ARG(egid, sb_old_uid), SB_ARG(sgid, sb_old_uid)),
	SB_ROW(setgroups, 0, sb_long,
	       SB_ARG(gidsetsize, sb_int), SB_ARG(grouplist, old_groups_in)),
	SB_ROW(chown, 0, sb_long,
	       SB_ARG(filename, sb_path), SB_ARG(user, sb_old_uid), SB_ARG(group, sb_old_uid)),
	SB_ROW(lchown, 0, sb_long,
	       SB_ARG(filename, sb_path), SB_ARG(user, sb_old_uid), SB_ARG(group, sb_old_uid)),
	SB_ROW(fchown, 0, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(user, sb_old_uid), SB_ARG(group, sb_old_uid)),

	SB_ROW(getuid32, 0, sb_uid),
	SB_ROW(geteuid32, 0, sb_uid),
	SB_ROW(getgid32, 0, sb_uid),
	SB_ROW(getegid32, 0, sb_uid),
	SB_ROW(getresuid32, 0, sb_long,
	       SB_ARG(ruidp, id_out), SB_ARG(euidp, id_out), SB_ARG(suidp, id_out)),
	SB_ROW(getresgid32, 0, sb_long,
	       SB_ARG(rgidp, id_out), SB_ARG(egidp, id_out), SB_ARG(sgidp, id_out)),
	SB_ROW(getgroups32, 0, sb_long,
	       SB_ARG(gidsetsize, sb_int), SB_ARG(grouplist, groups_out)),
	SB_ROW(setuid32, 0, sb_long, SB_ARG(uid, sb_uid)),
	SB_ROW(setgid32, 0, sb_long, SB_ARG(gid, sb_uid)),
	SB_ROW(setfsuid32, 0, sb_uid, SB_ARG(uid, sb_uid)),
	SB_ROW(setfsgid32, 0, sb_uid, SB_ARG(gid, sb_uid)),
	SB_ROW(setreuid32, 0, sb_long,
	       SB_ARG(ruid, sb_uid), SB_ARG(euid, sb_uid)),
	SB_ROW(setregid32, 0, sb_long,
	       SB_ARG(rgid, sb_uid), SB_ARG(egid, sb_uid)),
	SB_ROW(setresuid32, 0, sb_long,
	       SB_ARG(ruid, sb_uid), SB_ARG(euid, sb_uid), SB_ARG(suid, sb_uid)),
	SB_ROW(setresgid32, 0, sb_long,
	       SB_ARG(rgid, sb_uid), SB_ARG(egid, sb_uid), SB_ARG(sgid, sb_uid)),
	SB_ROW(setgroups32, 0, sb_long,
	       SB_ARG(gidsetsize, sb_int), SB_ARG(grouplist, groups_in)),
	SB_ROW(chown32, 0, sb_long,
	       SB_ARG(filename, sb_path), SB_ARG(user, sb_uid), SB_ARG(group, sb_uid)),
	SB_ROW(lchown32, 0, sb_long,
	       SB_ARG(filename, sb_path), SB_ARG(user, sb_uid), SB_ARG(group, sb_uid)),
	SB_ROW(fchown32, 0, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(user, sb_uid), SB_ARG(group, sb_uid)),
	SB_ROW(fchownat, 0, sb_long,
	       SB_ARG(dfd, sb_dirfd), SB_ARG(filename, sb_path), SB_ARG(user, sb_uid),
	       SB_ARG(group, sb_uid), SB_ARG(flag, sb_at_flags)),
	{}
};
