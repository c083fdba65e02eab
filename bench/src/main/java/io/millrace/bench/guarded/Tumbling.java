package io.millrace.bench.guarded;

import java.util.ArrayList;
import java.util.List;

/** A step with tumbling windows. Each open window has a table, which a later one uses again. */
public abstract class Tumbling extends Step {
    /** The window that {@link #enter} last went to. */
    Table table;

    long startNs;
    private long endNs;

    private final Watermark watermark = new Watermark();
    private final List<Window> windows = new ArrayList<>();
    private final long sizeNs;
    private final long disorderNs;
    private final int mostKeys;
    private final int slotBytes;

    /** The trusted time at which the earliest open window fires. */
    private long dueNs = Long.MAX_VALUE;

    private static final class Window {
        final Table table;
        long startNs;
        boolean isOpen;

        Window(Table table) {
            this.table = table;
        }
    }

    Tumbling(long sizeNs, long disorderNs, int mostKeys, int slotBytes) {
        this.sizeNs = sizeNs;
        this.disorderNs = disorderNs;
        this.mostKeys = mostKeys;
        this.slotBytes = slotBytes;
        table = new Table(mostKeys, slotBytes);
        windows.add(new Window(table));
    }

    /** Fires every open window. */
    public final void finish() {
        fireUpTo(Long.MAX_VALUE);
    }

    /** Gives a result for each key in order, and empties its slot. */
    abstract void fire(Table groups, long windowStartNs);

    /** Adds the row, which is good and has a time. */
    abstract void add();

    public final void publish() {
        sequence++;
        if (!row.isGoodAndTimed()) {
            badRows++;
        } else if (watermark.follow(row.timeNs)) {
            // Such a row's own window isn't due. Firing first lets a new window take a table that is still in the
            // cache.
            fireIfDue();
            add();
        } else {
            add();
            watermark.weigh(row.timeNs);
            fireIfDue();
        }
    }

    /** Goes to the window of this time, or counts the row as late or bad and returns false. */
    final boolean enter(long timeNs) {
        return (timeNs >= startNs && timeNs < endNs) || move(timeNs);
    }

    private void fireIfDue() {
        if (watermark.trustedNs >= dueNs) {
            fireUpTo(watermark.trustedNs);
        }
    }

    private boolean move(long timeNs) {
        if (timeNs < Long.MIN_VALUE + sizeNs || timeNs >= Long.MAX_VALUE - sizeNs - disorderNs) {
            badRows++;
            return false;
        }
        long fromNs = timeNs - Math.floorMod(timeNs, sizeNs);
        if (fromNs + sizeNs + disorderNs <= watermark.trustedNs) {
            lateRows++;
            return false;
        }
        Window window = windowFor(fromNs);
        window.isOpen = true;
        window.startNs = fromNs;
        table = window.table;
        startNs = fromNs;
        endNs = fromNs + sizeNs;
        dueNs = Math.min(dueNs, endNs + disorderNs);
        return true;
    }

    private Window windowFor(long fromNs) {
        Window free = null;
        for (int i = 0; i < windows.size(); i++) {
            Window window = windows.get(i);
            if (!window.isOpen) {
                free = window;
            } else if (window.startNs == fromNs) {
                return window;
            }
        }
        if (free == null) {
            free = new Window(new Table(mostKeys, slotBytes));
            windows.add(free);
        }
        return free;
    }

    private void fireUpTo(long trustedNs) {
        endNs = startNs;
        while (true) {
            Window earliest = null;
            for (int i = 0; i < windows.size(); i++) {
                Window window = windows.get(i);
                if (window.isOpen && (earliest == null || window.startNs < earliest.startNs)) {
                    earliest = window;
                }
            }
            dueNs = earliest == null ? Long.MAX_VALUE : earliest.startNs + sizeNs + disorderNs;
            if (earliest == null || dueNs > trustedNs) {
                return;
            }
            fire(earliest.table, earliest.startNs);
            results += earliest.table.size();
            earliest.table.restart();
            earliest.isOpen = false;
        }
    }
}
