// SPDX-License-Identifier: GPL-2.0
/* Loads the module if it is not loaded yet, and tells the user what to do if that fails. */
#include <dlfcn.h>
#include <libkmod.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <sys/vfs.h>

#include "config/words.h"
#include "instance.h"

#define MODULE		"sysbeauty"
#define IN_SYSFS	"/sys/module/" MODULE
#define DEBUGFS		"/sys/kernel/debug"
#define DKMS_KEY	"/var/lib/dkms/mok.pub"
#define UBUNTU_KEY	"/var/lib/shim-signed/mok/MOK.der"

/*
 * Loading and opening are retried, because another run may be loading or unloading the module, or
 * may still be releasing its instance.
 */
#define ATTEMPTS	100
#define PAUSE_US	50000

static struct kmod_module *module;
static pid_t loader;

/* libkmod is loaded on demand. It needs libcrypto, and linking would delay each run by a third. */
#define KMOD(function)	((typeof(kmod_##function) *)in_libkmod("kmod_" #function))

static void *open_libkmod(void)
{
	return dlopen("libkmod.so.2", RTLD_LAZY);
}

static void *in_libkmod(const char *name)
{
	void *library = open_libkmod();
	void *function = library ? dlsym(library, name) : NULL;

	if (!function)
		die("cannot load the module without libkmod (%s); run: modprobe " MODULE,
		    dlerror());
	return function;
}

static char *first_line(char *text)
{
	if (text)
		text[strcspn(text, "\n")] = '\0';
	return text;
}

bool is_loaded(void)
{
	return !access(IN_SYSFS "/parameters/enabled", F_OK);
}

/*
 * Returns true if the default instance is enabled or has counted calls, which means that someone
 * has begun to use it since we loaded the module.
 */
static bool holds_a_trace(void)
{
	char *enabled = first_line(read_file(IN_SYSFS "/parameters/enabled"));
	char *stats = read_file(DEBUGFS "/" MODULE "/stats");
	bool holds = is(enabled, "Y") || number_in(stats, "calls:");

	free(enabled);
	free(stats);
	return holds;
}

static void unload(void)
{
	if (getpid() != loader)
		return;
	instance_close();
	if (holds_a_trace() || KMOD(module_remove_module)(module, 0))
		warn("the module stays loaded: someone else is using it");
}

static void find_installed(void)
{
	struct kmod_ctx *context;

	if (module)
		return;
	context = KMOD(new)(NULL, NULL);
	if (!context || KMOD(module_new_from_name)(context, MODULE, &module))
		die("cannot read the settings of modprobe");
	KMOD(set_log_priority)(context, 0);
}

/*
 * Ends the run with advice if @err means that the kernel does not permit loading the module. EPERM
 * has three possible causes: modules_disabled is set, we lack CAP_SYS_MODULE, or lockdown rejects
 * an unsigned module.
 */
static void explain_if_refused(int err)
{
	const char *capabilities = value_in(read_file("/proc/self/status"), "CapEff:");
	const char *lockdown = read_file("/sys/kernel/security/lockdown");

	if (err == EPERM && after(read_file("/proc/sys/kernel/modules_disabled") ?: "", "1"))
		die("kernel.modules_disabled is set, so the module has to be loaded at boot");
	if (err == EPERM && !(strtoull(capabilities ?: "0", NULL, 16) & 1ULL << CAP_SYS_MODULE))
		die("loading the module takes CAP_SYS_MODULE; on the host, run: modprobe " MODULE);
	if (err == EKEYREJECTED || err == ENOKEY ||
	    (err == EPERM && lockdown && !strstr(lockdown, "[none]")))
		die("the kernel takes only signed modules, as under Secure Boot; %s %s",
		    "enrol the key that DKMS signs with: mokutil --import",
		    access(UBUNTU_KEY, F_OK) ? DKMS_KEY : UBUNTU_KEY);
}

static void insert(void)
{
	struct utsname system;
	int err;

	find_installed();
	uname(&system);
	if (!KMOD(module_get_path)(module))
		die("no module for Linux %s; install linux-headers-%s, then run: dkms autoinstall",
		    system.release, system.release);
	err = KMOD(module_probe_insert_module)(module, KMOD_PROBE_FAIL_ON_LOADED, "enabled=N",
					       NULL, NULL, NULL);
	if (err && err != -EEXIST && err != -EBUSY) {
		explain_if_refused(-err);
		die("cannot load the module, and dmesg may say more: %s", strerror(abs(err)));
	}
	if (!err && !loader) {
		loader = getpid();
		atexit(unload);
	}
}

/* Returns the path of the installed module, or NULL. Each line of modules.dep begins with one. */
static char *installed_path(void)
{
	g_autofree char *dependencies = NULL;
	struct utsname system;
	char *start, *name;

	uname(&system);
	dependencies = read_file("/lib/modules/%s/modules.dep", system.release);
	name = dependencies ? strstr(dependencies, "/" MODULE ".ko") : NULL;
	if (!name)
		return NULL;
	*strchrnul(name, ':') = '\0';
	start = strrchr(dependencies, '\n');
	return g_build_filename("/lib/modules", system.release, start ? start + 1 : dependencies,
				NULL);
}

/* Returns true if the loaded module is of our release, and came after the last installation. */
static bool is_up_to_date(void)
{
	g_autofree char *release = first_line(read_file(IN_SYSFS "/version"));
	g_autofree char *path = installed_path();
	struct stat installed, loaded;

	return is(release, version) && path && !stat(path, &installed) &&
	       !stat(DEBUGFS "/" MODULE, &loaded) && installed.st_ctime < loaded.st_ctime;
}

/*
 * Warns if the installed module differs from the loaded one. The warning is only advice, so the
 * check is skipped if libkmod is missing.
 */
void compare_versions(void)
{
	struct kmod_list *fields = NULL, *field;
	bool differs = false;

	if (loader || is_up_to_date() || !open_libkmod())
		return;
	find_installed();
	if (!KMOD(module_get_path)(module) || KMOD(module_get_info)(module, &fields) < 0)
		return;
	for (field = fields; field; field = KMOD(list_next)(fields, field)) {
		const char *key = KMOD(module_info_get_key)(field);
		char *loaded;

		if (!is(key, "version") && !is(key, "srcversion"))
			continue;
		loaded = first_line(read_file(IN_SYSFS "/%s", key));
		differs |= loaded && !is(loaded, KMOD(module_info_get_value)(field));
		free(loaded);
	}
	KMOD(module_info_free_list)(fields);
	if (differs)
		warn("another version is installed than the loaded one; to use it, run: %s",
		     "modprobe -r " MODULE);
}

/*
 * Opens the device through a temporary node, and returns the fd, or -1 with errno set. This is for
 * containers, which have their own /dev in which the module's node does not appear.
 */
static int open_own_node(void)
{
	char *number = read_file("/sys/class/" MODULE "/" MODULE "/dev"), path[64];
	int fd = -1, err = ENOENT;

	snprintf(path, sizeof(path), SYSBEAUTY_DEVICE ".%d", getpid());
	if (number && !mknod(path, S_IFCHR | 0600, makedev(strtoul(number, NULL, 10), 0))) {
		fd = open(path, O_RDWR | O_CLOEXEC);
		err = errno;
		unlink(path);
	}
	free(number);
	errno = err;
	return fd;
}

static void check_machine(void)
{
	struct statfs debugfs;

	if (geteuid())
		die("only root can trace; run it with sudo");
	if (statfs(DEBUGFS, &debugfs) || debugfs.f_type != DEBUGFS_MAGIC)
		die("debugfs is not mounted; run: mount -t debugfs none " DEBUGFS);
}

/* Creates an instance and returns its fd, loading the module if needed. A failure ends the run. */
int open_device(void)
{
	int fd = -1, err = 0;

	check_machine();
	for (int attempt = 0; fd < 0 && attempt < ATTEMPTS; attempt++) {
		if (attempt)
			usleep(PAUSE_US);
		if (access(IN_SYSFS, F_OK))
			insert();
		fd = open(SYSBEAUTY_DEVICE, O_RDWR | O_CLOEXEC);
		if (fd < 0 && errno == ENOENT)
			fd = open_own_node();
		err = fd < 0 ? errno : 0;
		if (err != ENOENT && err != ENODEV && err != ENXIO)
			break;
	}
	if (err == EUSERS)
		die("all of the module's instances are in use; end another run first");
	/* An upgrade leaves the old module loaded, which may lack the device or this ioctl. */
	if (err == ENOENT || (!err && ioctl(fd, SYSBEAUTY_OPEN_STREAM, NULL) && errno == ENOTTY))
		die("the loaded module is an old one; run: modprobe -r " MODULE);
	if (err == EPERM)
		die("tracing takes CAP_SYS_ADMIN on the host, and no confidentiality lockdown");
	if (err)
		die("cannot open %s: %s", SYSBEAUTY_DEVICE, strerror(err));
	return fd;
}
