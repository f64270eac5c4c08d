// SPDX-License-Identifier: GPL-2.0
/*
 * Finds and loads the file that the module saw, and its debug file. Candidates are verified by
 * build id, checksum or stamp, whichever is known.
 */
#include <elfutils/libdwelf.h>
#include <sys/stat.h>
#include <zlib.h>

#include "helper.h"

#define DEBUG_DIRECTORY	"/usr/lib/debug"
#define OBJECTS_MAX	128

/*
 * What a candidate file must match to be accepted. Of the build id, the checksum and the stamp,
 * only the first that is given is compared.
 */
struct proof {
	const char *build_id;
	const char *stamp;
	GElf_Word checksum;
	bool needs_checksum;
	bool needs_debug_info;
	bool is_mapped;
};

static GHashTable *objects;
static bool has_timed_out;

static void put_hex(char *text, size_t size, const unsigned char *bytes, ssize_t len)
{
	*text = '\0';
	for (ssize_t i = 0; i < len && 2 * (size_t)i + 2 < size; i++)
		sprintf(text + 2 * i, "%02x", bytes[i]);
}

static void put_build_id(char *text, size_t size, Elf *elf)
{
	const void *bytes = NULL;
	ssize_t len = dwelf_elf_gnu_build_id(elf, &bytes);

	put_hex(text, size, bytes, len);
}

Elf_Scn *section_named(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	while (!elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    is(elf_strptr(elf, names, header.sh_name), name))
			return section;
	return NULL;
}

static bool is_proven(int fd, Elf *elf, const struct proof *proof)
{
	struct file_id seen;
	struct stat status;
	const char *bytes;
	size_t size;

	/* A debug link may lead back to the stripped file itself, so check the sections too. */
	if (proof->needs_debug_info && !section_named(elf, ".debug_info") &&
	    !section_named(elf, ".zdebug_info") && !section_named(elf, ".debug_str") &&
	    !section_named(elf, ".symtab"))
		return false;
	if (*proof->build_id) {
		put_build_id(seen.build_id, sizeof(seen.build_id), elf);
		return is(seen.build_id, proof->build_id);
	}
	if (proof->needs_checksum) {
		bytes = elf_rawfile(elf, &size);
		return bytes && crc32_z(0, (const unsigned char *)bytes, size) == proof->checksum;
	}
	if (!*proof->stamp || fstat(fd, &status))
		return !*proof->stamp;
	snprintf(seen.stamp, sizeof(seen.stamp), "%lld-%llu", (long long)status.st_size,
		 status.st_ctim.tv_sec * NSEC_PER_SEC + status.st_ctim.tv_nsec);
	return is(seen.stamp, proof->stamp);
}

/* Returns @fd if it is an ELF file that satisfies @proof. Otherwise closes it and returns -1. */
static int if_proven(int fd, const struct proof *proof)
{
	Elf *elf = fd >= 0 ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;
	bool is_right = elf && is_proven(fd, elf, proof);

	elf_end(elf);
	if (!is_right && fd >= 0)
		close(fd);
	return is_right ? fd : -1;
}

/*
 * Looks for @path in each place that the finder knows. Returns an fd for the first file that
 * satisfies @proof, or -1. Frees @path.
 */
static int open_proven(pid_t pid, char *path, const struct proof *proof)
{
	int fd = -1;

	for (unsigned int attempt = 0; fd < 0; attempt++) {
		int found = ask_finder(proof->is_mapped ? FIND_MAPPED_FILE : FIND_FILE, pid,
				       attempt, path);

		if (found == NO_MORE_PLACES)
			break;
		fd = if_proven(found, proof);
	}
	free(path);
	return fd;
}

static int open_by_build_id(pid_t pid, const struct proof *proof)
{
	const char *id = proof->build_id;

	if (strlen(id) <= 2)
		return -1;
	return open_proven(pid, g_strdup_printf(DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", id,
						id + 2), proof);
}

static int open_from_server(const struct proof *proof)
{
	int fd = *proof->build_id ? ask_finder(FIND_DOWNLOAD, 0, 0, proof->build_id) : NOT_THERE;

	has_timed_out |= fd == TIMED_OUT;
	return if_proven(fd, proof);
}

/* Returns true if a download has timed out since the previous call. */
bool has_download_just_timed_out(void)
{
	bool answer = has_timed_out;

	has_timed_out = false;
	return answer;
}

/*
 * Opens the debug file that @link names, and returns its fd or -1. Like gdb, this looks for a
 * relative link in the file's directory, in its .debug subdirectory, and under DEBUG_DIRECTORY.
 */
static int open_by_link(const struct file_id *id, const char *link, const struct proof *proof)
{
	static const char *const around[][2] = {
		{ "", "" }, { "", ".debug/" }, { DEBUG_DIRECTORY, "" },
	};
	int len = (int)(basename(id->path) - id->path), fd = -1;

	if (*link == '/')
		return open_proven(id->pid, g_strdup(link), proof);
	for (size_t i = 0; i < ARRAY_SIZE(around) && fd < 0; i++)
		fd = open_proven(id->pid, g_strdup_printf("%s%.*s%s%s", around[i][0], len, id->path,
							  around[i][1], link), proof);
	return fd;
}

/*
 * The find_debuginfo callback, which returns an fd or -1. libdw calls it first for the debug file,
 * and again if that refers to a supplementary file made by dwz.
 */
static int find_debug_file(Dwfl_Module *module, void **object_pointer, const char *module_name,
			   Dwarf_Addr base, const char *file_name, const char *link,
			   GElf_Word checksum, char **found_name)
{
	const struct object *object = *object_pointer;
	struct file_id wanted = object->id;
	struct proof proof = { wanted.build_id, "", checksum, true, .needs_debug_info = true };
	Dwarf_Addr bias;
	int fd;

	put_build_id(wanted.build_id, sizeof(wanted.build_id), object->elf);
	dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	if (bias != (Dwarf_Addr)-1) {
		const void *bytes = NULL;
		ssize_t len = dwelf_dwarf_gnu_debugaltlink(dwfl_module_getdwarf(module, &bias),
							   &link, &bytes);

		if (len <= 0)
			return -1;
		put_hex(wanted.build_id, sizeof(wanted.build_id), bytes, len);
	}
	fd = open_by_build_id(wanted.pid, &proof);
	if (fd < 0 && link)
		fd = open_by_link(&wanted, link, &proof);
	return fd < 0 ? open_from_server(&proof) : fd;
}

static void load(struct object *object)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file };
	const struct file_id *id = &object->id;
	struct proof proof = { .build_id = id->build_id, .stamp = id->stamp, .is_mapped = true };
	int fd = open_proven(id->pid, g_strdup(id->path), &proof);
	Dwarf_Addr bias;
	void **own;

	proof.is_mapped = false;
	/* If the file itself cannot be found, its debug file still has the names. */
	fd = fd < 0 ? open_by_build_id(id->pid, &proof) : fd;
	fd = fd < 0 ? open_from_server(&proof) : fd;
	if (fd < 0)
		return;
	object->session = dwfl_begin(&callbacks);
	object->module = dwfl_report_elf(object->session, id->path, id->path, fd, 0, true);
	dwfl_report_end(object->session, NULL, NULL);
	if (!object->module) {
		close(fd);
		return;
	}
	dwfl_module_info(object->module, &own, NULL, NULL, NULL, NULL, NULL, NULL);
	*own = object;
	object->elf = dwfl_module_getelf(object->module, &bias);
	find_go_table(object);
}

static void unload(struct object *object)
{
	dwfl_end(object->session);
	g_clear_pointer(&object->symbols, g_array_unref);
	g_clear_pointer(&object->ranges, g_array_unref);
	*object = (struct object){};
}

static void release(void *object)
{
	unload(object);
	free(object);
}

/*
 * Returns the object for the file @id, loading it if necessary. Its module is NULL if the file
 * could not be loaded. The object is valid until the next call.
 */
struct object *object_of(const struct file_id *id)
{
	char *key = g_strconcat(id->build_id, " ", id->stamp, " ", id->path, NULL);
	struct object *object;

	elf_version(EV_CURRENT);
	objects = objects ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release);
	object = g_hash_table_lookup(objects, key);
	if (!object) {
		if (g_hash_table_size(objects) >= OBJECTS_MAX)
			g_hash_table_remove_all(objects);
		object = g_new0(struct object, 1);
		g_hash_table_insert(objects, g_strdup(key), object);
	}
	g_free(key);
	/* A file that could not be found through one process may be found through another. */
	if (!*object->id.path || (!object->session && id->pid != object->id.pid)) {
		object->id = *id;
		load(object);
	}
	object->used_at = now_ns();
	return object;
}

void close_objects_unused_since(__u64 time)
{
	struct object *object;

	if (!objects)
		return;
	for_each_value(object, objects)
		if (object->used_at && object->used_at < time)
			unload(object);
}
