// SPDX-License-Identifier: GPL-2.0
/*
 * Sums a path's steps up in a tree. Its inner nodes are the threads that were waited for, and its
 * leaves are what they did. Small nodes are left out until the tree fits its share of the screen.
 */
#include "config/options.h"
#include "explain.h"
#include "formats/format.h"

#define LINES_FOR_ONE	22
#define LINES_FOR_FIRST	12
#define LINES_FOR_OTHER	5
#define SITE_FRAMES	2
/* These are shares of the path's time. Smaller threads merge by name, and objects by state. */
#define OWN_NODE_MIN	0.3
#define OWN_LEAF_MIN	0.05
#define SHOWN_MIN	0.01
#define SHOWN_MIN_MAX	0.4
/* A thread's main activity goes on the thread's own line if it has this share of its time. */
#define SOLE_MIN	0.95

struct site {
	__u64 ns;
	const struct stack *stack;
};

struct node {
	bool is_leaf, is_creator;
	const struct thread *thread;	/* the first of those that an inner node stands for */
	bool has_more_threads, has_more_objects;
	enum state on;			/* for an inner node, that of its waiter */
	const char *what;
	__u64 ns, likely_ns;
	GHashTable *sites;		/* by their text; for an inner node, those of its waiter */
	GHashTable *children;		/* by a key that tells them apart */
	GPtrArray *sorted;
};

struct tree {
	const struct path *path;
	struct node *root;
	GHashTable *times;		/* for each thread that was waited for, and each object */
	const struct node *largest;
	__u64 shown_min;
};

static void free_node(void *pointer)
{
	struct node *node = pointer;

	g_hash_table_unref(node->sites);
	g_hash_table_unref(node->children);
	g_ptr_array_unref(node->sorted);
	g_free(node);
}

static struct node *new_node(struct node like)
{
	like.sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	like.children = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_node);
	like.sorted = g_ptr_array_new();
	return g_memdup2(&like, sizeof(like));
}

/* Takes over @key. */
static struct node *child_of(struct node *parent, char *key, struct node like)
{
	struct node *child = g_hash_table_lookup(parent->children, key);

	if (!child) {
		child = new_node(like);
		g_hash_table_insert(parent->children, g_steal_pointer(&key), child);
		g_ptr_array_add(parent->sorted, child);
	}
	g_free(key);
	child->has_more_threads |= child->thread != like.thread;
	child->has_more_objects |= child->what != like.what;
	return child;
}

static void add_time(struct node *node, const struct step *step, const struct stack *stack)
{
	char *key = stack ? site_text(stack, NULL, SITE_FRAMES, false) : NULL;
	struct site *site = key ? g_hash_table_lookup(node->sites, key) : NULL;

	node->ns += step->end - step->start;
	node->likely_ns += step->is_likely ? step->end - step->start : 0;
	if (key && !site) {
		site = g_memdup2(&(struct site){ .stack = stack }, sizeof(*site));
		g_hash_table_insert(node->sites, g_steal_pointer(&key), site);
	}
	if (site)
		site->ns += step->end - step->start;
	g_free(key);
}

static __u64 *time_of(const struct tree *tree, const void *key)
{
	__u64 *time = g_hash_table_lookup(tree->times, key);

	if (!time) {
		time = g_new0(__u64, 1);
		g_hash_table_insert(tree->times, (void *)key, time);
	}
	return time;
}

static __u64 share_of(const struct path *path, double share)
{
	return (__u64)((double)(path->end - path->start) * share);
}

/* Adds the step's time to the node of @hop and to all above it, and returns that node. */
static struct node *add_to_hop(struct tree *tree, const struct hop *hop, const struct step *step)
{
	const struct thread *thread = hop->thread;
	struct node *node = tree->root;

	if (hop->parent) {
		const struct node like = {
			.thread = thread, .on = hop->on, .what = hop->what,
			.is_creator = hop->is_to_creator,
		};
		bool has_own = *time_of(tree, thread) >= share_of(tree->path, OWN_NODE_MIN);

		node = child_of(add_to_hop(tree, hop->parent, step),
				g_strdup_printf("%d %d %p %s", has_own ? thread->tid : 0, hop->on,
						hop->what, thread->comm),
				like);
	}
	add_time(node, step, hop->stack);
	return node;
}

static int by_time(const void *left, const void *right)
{
	return order_of((*(const struct node *const *)right)->ns,
			(*(const struct node *const *)left)->ns);
}

static void sort(struct tree *tree, struct node *node)
{
	struct node *child;

	if (node->is_leaf && (!tree->largest || node->ns > tree->largest->ns))
		tree->largest = node;
	g_ptr_array_sort(node->sorted, by_time);
	for_each_pointer(child, node->sorted)
		sort(tree, child);
}

static void add_leaf(struct tree *tree, const struct step *step)
{
	const struct node like = { .is_leaf = true, .on = step->on, .what = step->what };
	bool has_own = *time_of(tree, step->what) >= share_of(tree->path, OWN_LEAF_MIN);
	char *key = g_strdup_printf("%d %p", step->on, has_own ? step->what : NULL);

	add_time(child_of(add_to_hop(tree, step->hop, step), key, like), step, step->stack);
}

static void grow(struct tree *tree)
{
	const struct step *step;

	for_each_element(step, tree->path->steps) {
		*time_of(tree, step->what) += step->end - step->start;
		for (const struct hop *hop = step->hop; hop->parent; hop = hop->parent)
			*time_of(tree, hop->thread) += step->end - step->start;
	}
	for_each_element(step, tree->path->steps)
		add_leaf(tree, step);
	sort(tree, tree->root);
}

/* Returns the leaf that is shown on the line of @node itself, or NULL. */
static const struct node *sole_leaf(const struct tree *tree, const struct node *node)
{
	const struct node *first = node->sorted->len ? node->sorted->pdata[0] : NULL;

	return node != tree->root && first && first->is_leaf && !options.lists_all &&
	       (double)first->ns >= (double)node->ns * SOLE_MIN ? first : NULL;
}

static bool leads_to(const struct node *node, const struct node *leaf)
{
	const struct node *child;

	for_each_pointer(child, node->sorted)
		if (child->ns >= leaf->ns && leads_to(child, leaf))
			return true;
	return node == leaf;
}

static bool is_shown(const struct tree *tree, const struct node *node)
{
	return node->ns >= tree->shown_min || leads_to(node, tree->largest);
}

/* Returns the time of the children that are not shown, if that is worth a line; otherwise 0. */
static __u64 rest_of(const struct tree *tree, const struct node *node, size_t *count)
{
	const struct node *child;
	__u64 rest = 0;

	*count = 0;
	for_each_pointer(child, node->sorted) {
		rest += is_shown(tree, child) ? 0 : child->ns;
		*count += !is_shown(tree, child);
	}
	return rest >= tree->shown_min && *count < node->sorted->len ? rest : 0;
}

static size_t lines_below(const struct tree *tree, const struct node *node)
{
	const struct node *child;
	size_t lines, count;

	if (sole_leaf(tree, node))
		return 0;
	lines = !!rest_of(tree, node, &count);
	for_each_pointer(child, node->sorted)
		if (is_shown(tree, child))
			lines += 1 + lines_below(tree, child);
	return lines;
}

static int decimals_for(__u64 ns)
{
	return ns >= 100 * NSEC_PER_MSEC ? 0 : ns >= 10 * NSEC_PER_MSEC ? 1 : 2;
}

/* All times in a tree have the width and the precision of its root's. */
static void put_time(const struct tree *tree, __u64 ns)
{
	int decimals = decimals_for(tree->root->ns);

	fprintf(out, "%*.*f ms  ",
		snprintf(NULL, 0, "%.*f", decimals, (double)tree->root->ns / NSEC_PER_MSEC),
		decimals, (double)ns / NSEC_PER_MSEC);
}

static void put_site(const struct node *node)
{
	g_autofree char *text = NULL;
	const struct site *site, *best = NULL;
	const char *key, *best_key = NULL;
	__u64 known = 0;

	for (GHashTableIter at = iterator_of(node->sites);
	     g_hash_table_iter_next(&at, (void **)&key, (void **)&site);) {
		known += site->ns;
		if (!best || (order_of(site->ns, best->ns) ?: strcmp(best_key, key)) > 0) {
			best = site;
			best_key = key;
		}
	}
	text = best ? site_text(best->stack, NULL, SITE_FRAMES, true) : NULL;
	if (!text || !*text)
		return;
	fprintf(out, "  %s", paint(CYAN));
	if ((double)best->ns < (double)known * SOLE_MIN)
		fprintf(out, "%.0f%% ", 100.0 * (double)best->ns / (double)known);
	fprintf(out, "%s%s", text, paint(PLAIN));
}

static void put_activity(const struct tree *tree, const struct node *leaf)
{
	static const char *const phrases[NR_STATES] = {
		[ON_TIMER] = "asleep on a timer", [ON_RUNNABLE] = "waiting for a CPU",
		[ON_PAGE_FAULT] = "in a page fault", [ON_DISK] = "waiting for disk",
		[ON_SOCKET] = "waiting on a socket", [ON_MEMORY] = "waiting for memory",
		[ON_KERNEL] = "asleep in the kernel", [ON_TERMINAL] = "waiting for a terminal",
		[ON_KERNEL_LOCK] = "waiting for a lock of the kernel",
	};
	bool is_likely = leaf->likely_ns > leaf->ns / 2 && leaf->on != ON_UNKNOWN;

	fprintf(out, "%s%s%s%s", paint(BOLD), is_likely ? "likely " : "",
		phrases[leaf->on] ?: state_name_of(leaf->on), paint(PLAIN));
	if (leaf->what && !leaf->has_more_objects)
		fprintf(out, ": %s", leaf->what);
	put_site(leaf);
	if (leaf == tree->largest)
		fprintf(out, "  %s← the largest%s", paint(RED), paint(PLAIN));
}

static void put_edge(const struct node *node)
{
	static const char *const phrases[NR_STATES] = {
		[ON_CHILD] = "a child", [ON_THREAD] = "a thread that was joined",
		[ON_MUTEX] = "which held a mutex", [ON_RWLOCK] = "which held an rwlock",
		[ON_FILE_LOCK] = "which held a lock on", [ON_SOCKET] = "over", [ON_PIPE] = "over",
		[ON_STOPPED] = "which let it go on",
	};

	if (node->is_creator)
		fputs(", which started it", out);
	else if (phrases[node->on])
		fprintf(out, ", %s", phrases[node->on]);
	else if (node->what)
		fputs(", through", out);
	if (node->what)
		fprintf(out, "%s %s", node->on == ON_MUTEX || node->on == ON_RWLOCK ? ":" : "",
			node->what);
}

/* An inner node's line ends with where that thread was: in its main activity, or its main wait. */
static void put_line(const struct tree *tree, const struct node *node)
{
	const struct node *sole = sole_leaf(tree, node);

	put_time(tree, node->ns);
	if (node->is_leaf) {
		put_activity(tree, node);
	} else {
		if (node->has_more_threads)
			fprintf(out, "several named %s", comm_of(node->thread));
		else
			fprintf(out, "%s/%d", comm_of(node->thread), node->thread->tid);
		put_edge(node);
		fputs(sole ? ", " : "", out);
		if (sole)
			put_activity(tree, sole);
		else if (!((const struct node *)node->sorted->pdata[0])->is_leaf)
			put_site(node->sorted->pdata[0]);
	}
	fputc('\n', out);
}

static void put_children(const struct tree *tree, const struct node *node, const char *indent)
{
	size_t nr_hidden, nr_left;
	__u64 rest = rest_of(tree, node, &nr_hidden);
	const struct node *child;

	nr_left = node->sorted->len - nr_hidden + !!rest;
	for_each_pointer(child, node->sorted) {
		g_autofree char *deeper = NULL;

		if (!is_shown(tree, child))
			continue;
		fprintf(out, "%s%s ", indent, --nr_left ? "├" : "└");
		put_line(tree, child);
		deeper = g_strconcat(indent, nr_left ? "│ " : "  ", NULL);
		if (!sole_leaf(tree, child))
			put_children(tree, child, deeper);
	}
	if (!rest)
		return;
	fprintf(out, "%s└ ", indent);
	put_time(tree, rest);
	fprintf(out, "%zu smaller steps\n", nr_hidden);
}

static void put_title(const struct tree *tree)
{
	const struct path *path = tree->path;

	fputs(paint(BOLD), out);
	put_time(tree, tree->root->ns);
	fprintf(out, "%s%s", path->what, paint(PLAIN));
	if (path->nr_requests > 1)
		fprintf(out, "; the median of %llu requests is %.*f ms", path->nr_requests,
			decimals_for(path->median), (double)path->median / NSEC_PER_MSEC);
	fputc('\n', out);
	if (path->is_mixed)
		fputs("note: likely several requests at once, which cannot be separated\n", out);
}

static void print_path(const struct path *path, size_t lines)
{
	struct tree tree = {
		.path = path, .root = new_node((struct node){}),
		.times = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.shown_min = options.lists_all ? 0 : share_of(path, SHOWN_MIN) + 1,
	};

	grow(&tree);
	while (!options.lists_all && tree.shown_min < share_of(path, SHOWN_MIN_MAX) &&
	       lines_below(&tree, tree.root) > lines)
		tree.shown_min += tree.shown_min / 4 + 1;
	put_title(&tree);
	put_children(&tree, tree.root, "");
	free_node(tree.root);
	g_hash_table_unref(tree.times);
}

void print_paths(const struct explained *explained)
{
	const GPtrArray *paths = explained->paths;
	const struct path *path;

	for_each_pointer(path, paths) {
		fputs(at_path ? "\n" : "", out);
		print_path(path, paths->len == 1 ? LINES_FOR_ONE :
				 at_path ? LINES_FOR_OTHER : LINES_FOR_FIRST);
	}
}
