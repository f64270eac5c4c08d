// SPDX-License-Identifier: GPL-2.0
// As service.cc, with synchronized. A ReentrantLock and a notified thread wait beside that.
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

public class Service {
	static final Object cache = new Object();
	static final StringBuilder mail = new StringBuilder();
	static final Lock journal = new ReentrantLock();
	static volatile boolean isDone;

	static void pause(long ms) {
		try {
			Thread.sleep(ms);
		} catch (InterruptedException e) {
			throw new IllegalStateException(e);
		}
	}

	static void get() {
		synchronized (cache) {
			cache.hashCode();
		}
		pause(10);
	}

	static void flush() {
		synchronized (cache) {
			pause(300);
		}
		pause(50);
	}

	static void append() {
		while (!isDone) {
			journal.lock();
			pause(2);
			journal.unlock();
			pause(1);
		}
	}

	static void awaitMail() {
		synchronized (mail) {
			try {
				mail.wait();
			} catch (InterruptedException e) {
				throw new IllegalStateException(e);
			}
		}
	}

	public static void main(String[] arguments) throws Exception {
		ThreadPoolExecutor pool = (ThreadPoolExecutor)Executors.newFixedThreadPool(8);
		Thread flusher = new Thread("flusher") {
			public void run() {
				for (int i = 0; i < 8; i++)
					flush();
			}
		};

		pool.prestartAllCoreThreads();
		for (int i = 0; i < 4; i++)
			new Thread("worker") {
				public void run() {
					while (!isDone)
						get();
				}
			}.start();
		for (int i = 0; i < 3; i++)
			new Thread(Service::append, "appender-with-a-long-name").start();
		new Thread(Service::awaitMail, "recipient").start();
		flusher.start();
		pause(2000);
		synchronized (mail) {
			mail.notify();
			pause(2000);
		}
		flusher.join();
		isDone = true;
		pool.shutdown();
	}
}
