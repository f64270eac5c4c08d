// SPDX-License-Identifier: GPL-2.0
// As service.cc, with threads that idle on channels and at a barrier.
// Usage: service_rust mutex|rwlock
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{mpsc, Arc, Barrier, Mutex, RwLock};
use std::{env, thread, time::Duration};

#[derive(Default)]
struct Cache {
    lock: Mutex<u64>,
    table: RwLock<u64>,
    is_done: AtomicBool,
}

impl Cache {
    #[inline(never)]
    fn get(&self, is_shared: bool) -> u64 {
        if is_shared { *self.table.read().unwrap() } else { *self.lock.lock().unwrap() }
    }

    #[inline(never)]
    fn flush(&self, is_shared: bool) {
        let (table, lock);
        if is_shared {
            table = self.table.write();
            thread::sleep(Duration::from_millis(100));
            drop(table);
        } else {
            lock = self.lock.lock();
            thread::sleep(Duration::from_millis(100));
            drop(lock);
        }
        thread::sleep(Duration::from_millis(30));
    }
}

fn start(name: &str, work: impl FnOnce() + Send + 'static) -> thread::JoinHandle<()> {
    thread::Builder::new().name(name.into()).spawn(work).unwrap()
}

fn main() {
    let is_shared = env::args().nth(1).unwrap() == "rwlock";
    let cache = Arc::new(Cache::default());
    let (mut threads, mut pool, mut senders) = (vec![], vec![], vec![]);

    for _ in 0..4 {
        let (sender, jobs) = mpsc::channel::<u32>();
        let cache = cache.clone();
        senders.push(sender);
        pool.push(start("pool", move || while jobs.recv().is_ok() {}));
        threads.push(start("worker", move || {
            while !cache.is_done.load(SeqCst) {
                thread::sleep(Duration::from_millis(10 + cache.get(is_shared)));
            }
        }));
    }
    let barrier = Arc::new(Barrier::new(2));
    let met = barrier.clone();
    threads.push(start("early", move || drop(met.wait())));
    let flushed = cache.clone();
    start("flusher", move || (0..8).for_each(|_| flushed.flush(is_shared))).join().unwrap();
    cache.is_done.store(true, SeqCst);
    barrier.wait();
    threads.into_iter().for_each(|thread| thread.join().unwrap());
    for (sender, thread) in senders.into_iter().zip(pool) {
        drop(sender);
        thread.join().unwrap();
    }
}
