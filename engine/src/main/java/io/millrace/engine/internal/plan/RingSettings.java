package io.millrace.engine.internal.plan;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.ringbuffer.BackPressure;
import io.millrace.ringbuffer.WaitStrategy;
import java.util.List;

/** The options that only a staged job has. */
public record RingSettings(
        List<Integer> cpus, WaitStrategy waitStrategy, BackPressure backPressure, int slots, boolean singleProducer) {
    static final RingSettings DEFAULTS =
            new RingSettings(List.of(), WaitStrategy.BLOCKING, BackPressure.block(), 1 << 14, false);

    private static final int MAX_SLOTS = 1 << 22;

    public RingSettings {
        if (cpus.stream().anyMatch(cpu -> cpu < 0)) {
            throw new InvalidPipelineException("can't pin threads to CPUs " + cpus + ": CPUs are numbered from 0");
        }
        if (slots < 1 || slots > MAX_SLOTS || Integer.bitCount(slots) != 1) {
            throw new InvalidPipelineException(
                    "a ring of " + slots + " slots won't do: give a power of two up to " + MAX_SLOTS);
        }
    }

    public RingSettings withCpus(List<Integer> newCpus) {
        return new RingSettings(newCpus, waitStrategy, backPressure, slots, singleProducer);
    }

    public RingSettings withWaitStrategy(WaitStrategy strategy) {
        return new RingSettings(cpus, strategy, backPressure, slots, singleProducer);
    }

    public RingSettings withBackPressure(BackPressure pressure) {
        return new RingSettings(cpus, waitStrategy, pressure, slots, singleProducer);
    }

    public RingSettings withSlots(int newSlots) {
        return new RingSettings(cpus, waitStrategy, backPressure, newSlots, singleProducer);
    }

    public RingSettings withSingleProducer() {
        return new RingSettings(cpus, waitStrategy, backPressure, slots, true);
    }
}
