// SPDX-License-Identifier: GPL-2.0
/* A live process's memory, through /proc/PID/mem and a small cache. */
#include "reader.h"

/* A line never crosses a page, and so is readable if any byte of it is. */
#define LINE_SIZE	1024
#define NR_LINES	256

struct line {
	__u64 address;
	__u64 age;		/* it is valid if this is the memory's */
	bool is_readable;
	char bytes[LINE_SIZE];
};

struct live_memory {
	struct memory memory;
	int fd;
	GArray *devices;	/* of struct range */
};

struct range {
	__u64 start, end;
};

/* One question is answered at a time, and each begins by forgetting, so all can share these. */
static struct line lines[NR_LINES];
static __u64 age = 1;

/* A stale pointer could lead into a device's registers, where even a read has effects. */
static bool is_device(const char *path)
{
	return after(path, "/sys/") ||
	       (after(path, "/dev/") && !after(path, "/dev/shm/") && !after(path, "/dev/zero") &&
		!after(path, "/dev/hugepages/"));
}

static bool is_safe(const struct live_memory *live, __u64 address)
{
	const struct range *range;

	for_each_element(range, live->devices)
		if (address >= range->start && address < range->end)
			return false;
	return address >= LINE_SIZE && address <= G_MAXINT64;
}

static bool read_live(struct memory *memory, __u64 address, void *to, size_t size)
{
	const struct live_memory *live = (struct live_memory *)memory;

	for (size_t done = 0, part; done < size; done += part) {
		__u64 offset = (address + done) % LINE_SIZE, start = address + done - offset;
		struct line *line = &lines[(start / LINE_SIZE + (start >> 18)) % NR_LINES];

		if (line->address != start || line->age != age) {
			line->address = start;
			line->age = age;
			line->is_readable = is_safe(live, start) &&
				pread(live->fd, line->bytes, LINE_SIZE, (off_t)start) == LINE_SIZE;
		}
		if (!line->is_readable)
			return false;
		part = MIN(size - done, LINE_SIZE - offset);
		memcpy((char *)to + done, line->bytes + offset, part);
	}
	return true;
}

static void forget(struct memory *memory)
{
	age++;
}

/* Notes where devices are mapped. @maps is the text of the process's maps. */
void live_memory_set_maps(struct memory *memory, const char *maps)
{
	GArray *devices = ((struct live_memory *)memory)->devices;
	const struct mapping *mapping;
	struct target target;

	g_array_set_size(devices, 0);
	target_init(&target, NULL, maps);
	for_each_element(mapping, target.mappings)
		if (is_device(mapping->path))
			g_array_append_vals(devices,
					    &(struct range){ mapping->start, mapping->end }, 1);
	target_release(&target);
}

/* Takes @fd, which is the process's mem. */
struct memory *live_memory_create(int fd, const char *maps)
{
	struct live_memory *live = g_new(struct live_memory, 1);

	*live = (struct live_memory){
		{ read_live, forget, 0 }, fd, g_array_new(false, false, sizeof(struct range)),
	};
	live_memory_set_maps(&live->memory, maps);
	return &live->memory;
}

/* After an exit or an exec, the file is empty. Otherwise a read at address 0 fails. */
bool live_memory_is_gone(struct memory *memory)
{
	char byte;

	return !pread(((struct live_memory *)memory)->fd, &byte, 1, 0);
}

void live_memory_destroy(struct memory *memory)
{
	struct live_memory *live = (struct live_memory *)memory;

	close(live->fd);
	g_array_unref(live->devices);
	g_free(live);
}
