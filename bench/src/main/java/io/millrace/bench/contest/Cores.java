package io.millrace.bench.contest;

import java.util.BitSet;
import net.openhft.affinity.Affinity;

/** Where the two threads of a ring run: its reader on the last CPU that the JVM may use, and its sender on the one before. */
public final class Cores {
    private static final BitSet ALL = Affinity.getAffinity();

    private Cores() {}

    public static int reader() {
        return ALL.length() - 1;
    }

    /** Pins the calling thread. Threads that it starts afterwards inherit the pin. */
    public static void pinSender() {
        int cpu = ALL.previousSetBit(reader() - 1);
        Affinity.setAffinity(cpu < 0 ? reader() : cpu);
    }

    public static void unpinSender() {
        Affinity.setAffinity(ALL);
    }
}
