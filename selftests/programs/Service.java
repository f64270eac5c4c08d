// SPDX-License-Identifier: GPL-2.0
// As service.cc, with synchronized.
import java.util.concurrent.*;

public class Service {
	static final Object cache = new Object();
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
		flusher.start();
		flusher.join();
		isDone = true;
		pool.shutdown();
	}
}
