package io.millrace.bench.floor;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.W1;
import io.millrace.bench.workload.W1Strings;
import io.millrace.state.internal.Memory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** W1 with text keys by hand. It knows that each has from 8 to 16 bytes, and keeps it as its length and two words that overlap. */
final class W1StringsLoop extends Laps {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final int SLOT_BITS = 15;
    private static final int TAIL = 8;
    private static final int LENGTH = 16;
    private static final int COUNT = 20;
    private static final int SUM = 24;
    private static final int SLOT_BYTES = 32;
    private static final int TABLE_BYTES = SLOT_BYTES << SLOT_BITS;
    private static final long FIBONACCI = 0x9E3779B97F4A7C15L;

    private final Block table = new Block(TABLE_BYTES);
    private final long start = table.address();
    private final byte[] name = new byte[2 * Long.BYTES];
    private final W1Strings events;
    private final Results results;
    private long windowEndNs = W1.WINDOW_NS;

    W1StringsLoop(Track track) {
        events = (W1Strings) track.workload();
        results = track.results();
    }

    @Override
    protected void send(long lap) {
        long startNs = lap * events.lapNs;
        for (int i = 0; i < events.keys.length; i++) {
            onEvent(startNs + events.offsetsNs[i], events.utf8Names[(int) events.keys[i]], events.amounts[i]);
        }
    }

    @Override
    public void finish() {
        for (long slot = start; slot < start + TABLE_BYTES; slot += SLOT_BYTES) {
            int length = Memory.getInt(slot + LENGTH);
            if (length != 0) {
                WORDS.set(name, 0, Memory.getLong(slot));
                WORDS.set(name, length - Long.BYTES, Memory.getLong(slot + TAIL));
                results.add(Amounts.windowDigest(
                        W1Strings.keyOf(name), Memory.getInt(slot + COUNT), Memory.getLong(slot + SUM)));
            }
        }
        table.clear();
    }

    private void onEvent(long timeNs, byte[] key, long amount) {
        if (timeNs >= windowEndNs) {
            finish();
            windowEndNs = timeNs - timeNs % W1.WINDOW_NS + W1.WINDOW_NS;
        }
        if (amount <= W1.MIN_AMOUNT) {
            return;
        }
        long head = (long) WORDS.get(key, 0);
        long tail = (long) WORDS.get(key, key.length - Long.BYTES);
        long mixed = (head * FIBONACCI + tail) * FIBONACCI;
        long slot = start + (((mixed ^ mixed >>> 32) * FIBONACCI) >>> (Long.SIZE - SLOT_BITS)) * SLOT_BYTES;
        while (Memory.getLong(slot) != head
                || Memory.getLong(slot + TAIL) != tail
                || Memory.getInt(slot + LENGTH) != key.length) {
            if (Memory.getInt(slot + LENGTH) == 0) {
                Memory.putLong(slot, head);
                Memory.putLong(slot + TAIL, tail);
                Memory.putInt(slot + LENGTH, key.length);
            } else {
                slot = start + ((slot - start + SLOT_BYTES) & (TABLE_BYTES - 1));
            }
        }
        Memory.putInt(slot + COUNT, Memory.getInt(slot + COUNT) + 1);
        Memory.putLong(slot + SUM, Memory.getLong(slot + SUM) + amount);
    }
}
