/* SPDX-License-Identifier: GPL-2.0 */
/* Common commands that no installed header defines. The generator takes this for UAPI. */

#define SCSI_IOCTL_GET_IDLUN		_IO('S', 0x82)
#define SCSI_IOCTL_PROBE_HOST		_IO('S', 0x85)
#define SCSI_IOCTL_GET_BUS_NUMBER	_IO('S', 0x86)
#define SCSI_IOCTL_GET_PCI		_IO('S', 0x87)

struct scsi_idlun {
	__u32 dev_id;
	__u32 host_unique_id;
};

/* The VFS serves these for every file system, under XFS's numbers. */
struct space_resv {
	__s16 l_type, l_whence;
	__s64 l_start, l_len;
	__s32 l_sysid;
	__u32 l_pid;
	__s32 l_pad[4];
};

#define FS_IOC_RESVSP			_IOW('X', 40, struct space_resv)
#define FS_IOC_UNRESVSP			_IOW('X', 41, struct space_resv)
#define FS_IOC_RESVSP64			_IOW('X', 42, struct space_resv)
#define FS_IOC_UNRESVSP64		_IOW('X', 43, struct space_resv)
#define FS_IOC_ZERO_RANGE		_IOW('X', 57, struct space_resv)

struct dioattr {
	__u32 d_mem, d_miniosz, d_maxiosz;
};

#define XFS_GEOMETRY_V1									\
	__u32 blocksize, rtextsize, agblocks, agcount, logblocks, sectsize, inodesize, imaxpct;	\
	__u64 datablocks, rtblocks, rtextents, logstart;				\
	__u8 uuid[16];									\
	__u32 sunit, swidth;								\
	__s32 version;									\
	__u32 flags, logsectsize, rtsectsize, dirblocksize

struct xfs_fsop_geom_v1 {
	XFS_GEOMETRY_V1;
};

struct xfs_fsop_geom_v4 {
	XFS_GEOMETRY_V1;
	__u32 logsunit;
};

struct xfs_fsop_geom {
	XFS_GEOMETRY_V1;
	__u32 logsunit, sick, checked;
	__u64 reserved[17];
};

struct xfs_fsop_counts {
	__u64 freedata, freertx, freeino, allocino;
};

struct xfs_fsop_resblks {
	__u64 resblks, resblks_avail;
};

struct xfs_growfs_data {
	__u64 newblocks;
	__u32 imaxpct;
};

#define XFS_IOC_DIOINFO			_IOR('X', 30, struct dioattr)
#define XFS_IOC_FSGEOMETRY_V1		_IOR('X', 100, struct xfs_fsop_geom_v1)
#define XFS_IOC_FSGROWFSDATA		_IOW('X', 110, struct xfs_growfs_data)
#define XFS_IOC_FSCOUNTS		_IOR('X', 113, struct xfs_fsop_counts)
#define XFS_IOC_SET_RESBLKS		_IOWR('X', 114, struct xfs_fsop_resblks)
#define XFS_IOC_GET_RESBLKS		_IOR('X', 115, struct xfs_fsop_resblks)
#define XFS_IOC_FSGEOMETRY_V4		_IOR('X', 124, struct xfs_fsop_geom_v4)
#define XFS_IOC_FSGEOMETRY		_IOR('X', 126, struct xfs_fsop_geom)

/* These have only their names. */
#define XFS_IOC_GETBMAP			_IOWR('X', 38, char[32])
#define XFS_IOC_GETBMAPA		_IOWR('X', 44, char[32])
#define XFS_IOC_GETBMAPX		_IOWR('X', 56, char[32])
#define XFS_IOC_SCRUB_METADATA		_IOWR('X', 60, char[64])
#define XFS_IOC_AG_GEOMETRY		_IOWR('X', 61, char[128])
#define XFS_IOC_BULKSTAT		_IOR('X', 127, char[64])
#define XFS_IOC_INUMBERS		_IOR('X', 128, char[64])
