// SPDX-License-Identifier: GPL-2.0
// A cache on the heap, whose flusher holds a lock for long, beside an idle pool.
// Usage: service mutex|rwlock|fight|hang|names
#include <condition_variable>
#include <cstring>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>
#include <atomic>
#include <pthread.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

namespace store {

static inline __attribute__((always_inline)) int mark(int fd)
{
	return dup2(0, fd) + 1; // line of mark
}

class Cache {
public:
	KEPT int get(int key)
	{
		std::lock_guard<std::mutex> guard(lock); // line of get
		return value += key;
	}

	// The unlock is a tail call, so flush() has left the stack by then.
	KEPT void flush(unsigned int us)
	{
		lock.lock();
		usleep(us);
		lock.unlock();
	}

	KEPT int scan()
	{
		std::shared_lock<std::shared_mutex> guard(table);
		return value;
	}

	KEPT int rebuild(unsigned int us)
	{
		table.lock();
		usleep(us);
		table.unlock();
		return value;
	}

	KEPT int lookup(int key, char)
	{
		return mark(key) + value; // line of lookup
	}

private:
	std::mutex lock;
	std::shared_mutex table;
	std::atomic<int> value{};
};

}

static std::atomic<bool> is_done;
static std::atomic<int> sink;

template <typename Work> static std::thread start(const char *name, Work work)
{
	return std::thread([=] {
		pthread_setname_np(pthread_self(), name);
		work();
	});
}

int main(int, char **argv)
{
	auto cache = std::make_shared<store::Cache>();
	bool is_shared = !strcmp(argv[1], "rwlock"), is_fight = !strcmp(argv[1], "fight");
	unsigned int hold = !strcmp(argv[1], "hang") ? 1000000000 : 100000;
	std::vector<std::thread> pool, workers;
	std::condition_variable jobs;
	std::mutex queue;

	if (!strcmp(argv[1], "names")) {
		for (char byte = 0; sink += cache->lookup(101, byte), read(0, &byte, 1) == 1;) // line of main
			;
		return 0;
	}
	for (int i = 0; i < 12; i++)
		pool.push_back(start("pool", [&] {
			std::unique_lock<std::mutex> guard(queue);
			jobs.wait(guard, [] { return is_done.load(); });
		}));
	for (int i = 0; i < 8; i++)
		workers.push_back(start("worker", [&] {
			for (int n = 0; is_fight && n < 1000000; n++)
				sink += cache->get(n);
			while (!is_fight && !is_done) {
				sink += is_shared ? cache->scan() : cache->get(1);
				usleep(10000);
			}
		}));
	if (!is_fight)
		start("flusher", [&] {
			for (int i = 0; i < 8; i++) {
				if (is_shared)
					sink += cache->rebuild(hold);
				else
					cache->flush(hold);
				usleep(30000);
			}
			is_done = true;
		}).join();
	for (auto &worker : workers)
		worker.join();
	{
		std::lock_guard<std::mutex> guard(queue);
		is_done = true;
	}
	jobs.notify_all();
	for (auto &thread : pool)
		thread.join();
}
