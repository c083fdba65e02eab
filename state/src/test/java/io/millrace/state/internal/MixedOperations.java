package io.millrace.state.internal;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.state.internal.collection.Blobs;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.BytesKeyMap;
import io.millrace.state.internal.map.LongKeyMap;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.SplittableRandom;
import org.agrona.concurrent.UnsafeBuffer;

/** A seeded mix of every operation on maps, blobs and timers. It makes no garbage of its own. */
final class MixedOperations {
    private static final int COUNT = 0;
    private static final int HOLDER = 8;
    private static final int TIMER = 16;

    private final StateStore store;
    private final int keys;
    private final SplittableRandom random;
    private final UnsafeBuffer bytes = new UnsafeBuffer(new byte[100_000]);
    private final LongKeyMap window;
    private final LongKeyMap longs;
    private final BytesKeyMap strings;
    private final TimerQueue timers;

    MixedOperations(StateStore store, long seed, int keys) {
        this.store = store;
        this.keys = keys;
        random = new SplittableRandom(seed);
        window = new LongKeyMap(store, 8);
        longs = new LongKeyMap(store, 24);
        strings = new BytesKeyMap(store, 8);
        timers = new TimerQueue(store);
    }

    void run(int steps) {
        for (int step = 0; step < steps; step++) {
            int key = random.nextInt(keys);
            count(key % 1000 == 1 ? window.findOrInsertNullKey() : window.findOrInsert(key % 1000));
            if (random.nextInt(3000) == 0) {
                window.clear();
            }
            bytes.putInt(0, key);
            int length = key % 100 == 0 ? 600 : 4 + key % 60;
            if (!strings.remove(bytes, 0, length)) {
                count(strings.findOrInsert(bytes, 0, length));
            }
            touch(key);
            if (longs.size() > keys * 3 / 4) { // Each has one timer.
                expireNext();
            }
        }
    }

    void empty() {
        while (!timers.isEmpty()) {
            expireNext();
        }
        window.clear();
        strings.clear();
    }

    /** Sums up all content, in the maps' own order. */
    long digest() {
        long digest = timers.nextTimeNs() + timerCount();
        for (OffHeapMap map : new OffHeapMap[] {window, longs, strings}) {
            for (long value = map.first(); value != NONE; value = map.next(value)) {
                digest = 31 * digest + store.getLong(value + COUNT);
                if (map == longs) {
                    digest += store.getInt(Blobs.address(store, value + HOLDER));
                    digest += timers.timeNs(store.getLong(value + TIMER));
                }
            }
        }
        return digest;
    }

    private void touch(int key) {
        long value = longs.findOrInsert(key);
        count(value);
        Blobs.set(store, value + HOLDER, bytes, 0, key == 0 ? bytes.capacity() : 4 + random.nextInt(100));
        long timer = store.getLong(value + TIMER);
        if (timer != NONE && random.nextBoolean()) {
            timers.reschedule(timer, random.nextInt());
        } else {
            if (timer != NONE) {
                timers.cancel(timer);
            }
            store.putLong(value + TIMER, timers.add(random.nextInt(), 0, value));
        }
    }

    private void expireNext() {
        long value = timers.nextPayload();
        timers.removeNext();
        Blobs.clear(store, value + HOLDER);
        longs.removeAt(value);
    }

    private void count(long value) {
        store.putLong(value + COUNT, store.getLong(value + COUNT) + 1);
    }

    private long timerCount() {
        long[] count = {0};
        timers.forEach((handle, payload) -> count[0]++);
        return count[0];
    }
}
