package io.millrace.engine.internal.job;

import io.millrace.engine.internal.cut.Relay;
import io.millrace.engine.internal.flow.Lifecycle;
import io.millrace.engine.internal.flow.StageWork;
import io.millrace.engine.internal.flow.Wiring;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingReader;

/** The work of a stage after a cut. It plays on when another stage fails, so that results from before the failure get out. */
record RelayWork(Relay relay, Wiring wiring, StageOutput output, Lifecycle lifecycle) implements StageWork {
    @Override
    public void onEntry(RingReader entry) {
        relay.play(entry.buffer(), entry.offset());
    }

    @Override
    public void betweenEntries(RingReader reader) {
        output.flush();
    }

    @Override
    public boolean mustHalt() {
        return lifecycle.hasEnded();
    }

    @Override
    public void onFailure(String threadName, Throwable cause) {
        lifecycle.failInOrder(threadName, wiring.level(), wiring.trace().sequence(), cause);
    }

    /** The ring stays open until the earlier stage has stopped too, so that every row on its way is counted. */
    @Override
    public void onStopped(Ring ring) {
        relay.closeLanes();
    }

    @Override
    public void onSkipped(RingReader entry) {
        relay.skip(entry.buffer(), entry.offset());
    }

    @Override
    public void release() {
        output.close(lifecycle);
        wiring.close();
    }
}
