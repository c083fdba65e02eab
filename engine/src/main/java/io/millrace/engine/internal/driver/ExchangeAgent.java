package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.exchange.ExchangeReader;
import io.millrace.engine.internal.exchange.StageAgent;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.stage.OperatorChain;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingReader;

/** The work of a stage after an exchange. It plays on when another stage fails, so that results from before the failure get out. */
record ExchangeAgent(ExchangeReader exchangeReader, OperatorChain chain, ThreadOutputs output, JobLifecycle lifecycle)
        implements StageAgent {
    @Override
    public void onEntry(RingReader entry) {
        exchangeReader.play(entry.buffer(), entry.offset());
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
        lifecycle.failInOrder(threadName, chain.level(), chain.entryContext().sequence(), cause);
    }

    /** The ring stays open until the earlier stage has stopped too, so that every row on its way is counted. */
    @Override
    public void onStopped(Ring ring) {
        exchangeReader.closeWorkers();
    }

    @Override
    public void onSkipped(RingReader entry) {
        exchangeReader.skip(entry.buffer(), entry.offset());
    }

    @Override
    public void release() {
        output.close(lifecycle);
        chain.close();
    }
}
