// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: memory_image save PID IMAGE
 *        memory_image show|waver IMAGE
 *
 * Prints all that the runtimes' readers can tell of a process, as the answers to "attach" and to
 * "threads". Saving also keeps the bytes that they read, so that they can be run on those again.
 * With "waver", a number that is read twice in a row is huge the second time.
 *
 * An image is the question and the process's maps, each with a NUL, and then pieces of memory.
 */
#include "memory_image.h"
#include "system/system.h"

#define GRAIN		32
#define QUESTION_START	"{\"ask\":\"threads\",\"tasks\":true,\"futexes\":{\"0\":0"

struct recorder {
	struct memory memory;
	struct memory *live;
	GHashTable *grains;	/* the bytes of each aligned part, by its address */
};

struct wavering {
	struct memory memory;
	struct memory *steady;
	__u64 last_address;
	size_t last_size;
};

static bool read_wavering(struct memory *memory, __u64 address, void *to, size_t size)
{
	struct wavering *wavering = (struct wavering *)memory;

	if (!wavering->steady->read(wavering->steady, address, to, size))
		return false;
	if (address == wavering->last_address && size == wavering->last_size && size <= WORD)
		memset(to, 0x7f, size);
	wavering->last_address = address;
	wavering->last_size = size;
	return true;
}

static bool read_and_keep(struct memory *memory, __u64 address, void *to, size_t size)
{
	struct recorder *recorder = (struct recorder *)memory;
	char grain[GRAIN];

	for (__u64 at = address / GRAIN * GRAIN; at < address + size; at += GRAIN)
		if (!g_hash_table_contains(recorder->grains, GSIZE_TO_POINTER(at)) &&
		    recorder->live->read(recorder->live, at, grain, GRAIN))
			g_hash_table_insert(recorder->grains, GSIZE_TO_POINTER(at),
					    g_memdup2(grain, GRAIN));
	return recorder->live->read(recorder->live, address, to, size);
}

/* The second word of a thread's syscall file is the first argument. */
static char *question_about(pid_t pid)
{
	GString *question = g_string_new(QUESTION_START);
	GArray *tids = threads_of(pid);
	const pid_t *tid;

	for_each_element(tid, tids) {
		g_autofree char *call = read_file("/proc/%d/syscall", *tid);
		struct task_status status;

		if (after(call, "202 ") && read_task_status(*tid, &status))
			g_string_append_printf(question, ",\"%d\":%llu", status.own_id,
					       strtoull(after(call, "202 "), NULL, 16));
	}
	g_array_unref(tids);
	return g_string_free(g_string_append(question, "}}"), false);
}

static int by_value(const void *left, const void *right)
{
	return order_of(left, right);
}

static void write_pieces(FILE *image, GHashTable *grains)
{
	GList *all = g_list_sort(g_hash_table_get_keys(grains), by_value), *end;

	for (GList *first = all; first; first = end) {
		struct sysbeauty_piece piece = { GPOINTER_TO_SIZE(first->data), 0 };

		for (end = first; end && GPOINTER_TO_SIZE(end->data) == piece.address + piece.size;
		     end = end->next)
			piece.size += GRAIN;
		fwrite(&piece, sizeof(piece), 1, image);
		for (; first != end; first = first->next)
			fwrite(g_hash_table_lookup(grains, first->data), GRAIN, 1, image);
	}
	g_list_free(all);
}

static void save(pid_t pid, FILE *image)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/mem", pid);
	g_autofree char *maps = read_file("/proc/%d/maps", pid);
	g_autofree char *question = question_about(pid);
	struct recorder recorder = {
		{ read_and_keep, NULL, 0 }, live_memory_create(open(path, O_RDONLY), maps),
		g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};

	examine(stdout, &recorder.memory, maps, question, LONG_MAX);
	fprintf(image, "%s%c%s%c", question, 0, maps, 0);
	write_pieces(image, recorder.grains);
	g_hash_table_unref(recorder.grains);
	live_memory_destroy(recorder.live);
	fclose(image);
}

static void show(const char *path, bool wavers)
{
	g_autofree char *image = NULL;
	struct pieces pieces;
	struct wavering wavering = { .memory.read = read_wavering, .steady = &pieces.memory };
	const char *maps;
	size_t size;

	g_assert(g_file_get_contents(path, &image, &size, NULL));
	maps = open_image(image, size, &pieces);
	examine(stdout, wavers ? &wavering.memory : &pieces.memory, maps, image, LONG_MAX);
	pieces_release(&pieces);
}

int main(int argc, char **argv)
{
	if (argc == 4 && is(argv[1], "save"))
		save(atoi(argv[2]), fopen(argv[3], "w"));
	else if (argc == 3 && (is(argv[1], "show") || is(argv[1], "waver")))
		show(argv[2], is(argv[1], "waver"));
	else
		die("usage: memory_image save PID IMAGE, or memory_image show|waver IMAGE");
	return 0;
}
