package io.millrace.engine.internal.tap;

import io.millrace.engine.internal.graph.Node;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** Passes rows on, or gives them to a detour while its job's {@link Taps} are on. One that is off costs only the test. */
abstract class RowTap implements Operator {
    private final Taps taps;
    private final Detour detour;
    private final Operator next;

    /** Takes the watermarks while the taps are on: the next operator, or what holds that one's time back. */
    private final Operator held;

    /** Takes a row in the next operator's place. */
    interface Detour {
        void onRow(FlatRow row, long timeNs, Operator next);
    }

    /** Gives each of a step's taps a class, and so a call site, of its own. */
    record Place(Class<?> detour, int port) implements StepCompiler.Shape {
        // A record's own methods take milliseconds to link, which every start would pay.
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Place place && detour == place.detour && port == place.port;
        }

        @Override
        public int hashCode() {
            return port;
        }
    }

    RowTap(Taps taps, Detour detour, Operator next, Operator held) {
        this.held = held;
        this.taps = taps;
        this.detour = detour;
        this.next = next;
    }

    static Operator of(Taps taps, Node node, int port, Detour detour, Operator next) {
        return of(taps, node, port, detour, next, next);
    }

    static Operator of(Taps taps, Node node, int port, Detour detour, Operator next, Operator held) {
        return node.compiler()
                .newInstance(
                        MethodHandles.lookup(),
                        RowTap.class,
                        new Place(detour.getClass(), port),
                        taps,
                        detour,
                        next,
                        held);
    }

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (taps.isOn()) {
            takeDetour(row, timeNs);
        } else {
            next.onRow(row, timeNs);
        }
    }

    @PerStep(inlined = false)
    void takeDetour(FlatRow row, long timeNs) {
        detour.onRow(row, timeNs, next);
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        if (taps.isOn()) {
            hold(watermarkNs, silenceNs);
        } else {
            next.onWatermark(watermarkNs, silenceNs);
        }
    }

    @PerStep(inlined = false)
    void hold(long watermarkNs, long silenceNs) {
        held.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public final boolean needsWatermarks() {
        return next.needsWatermarks();
    }
}
