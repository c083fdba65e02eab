package io.millrace.bench.everyday;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import java.util.Optional;
import java.util.function.LongConsumer;

/** The sides of a case, over the same rows. Run as many laps on each, and then finish. One thread owns it. */
public final class Comparison {
    private final Case of;
    private final Trades trades;
    private final Results ownResults = new Results();
    private final Results plainResults = new Results();
    private final Results handResults = new Results();
    private final Contender own;
    private final Contender plain;
    private final Optional<Contender> hand;

    /** How Millrace's job is started: with the default lock in place of {@code singleThreaded}, and after {@code warmUp}. */
    public record Start(boolean locking, boolean warmedUp) {
        public static final Start USUAL = new Start(false, false);

        @Override
        public String toString() {
            return (locking ? "inline, any thread" : "inline") + (warmedUp ? ", after warmUp" : "");
        }
    }

    public Comparison(Case of, Start start, int rowsPerLap) {
        this.of = of;
        this.trades = new Trades(of, rowsPerLap);
        this.plain = PlainJava.start(of.kind(), trades, plainResults);
        Pipeline pipeline = Pipelines.of(of, ownResults);
        JobOptions options =
                start.locking ? JobOptions.inline() : JobOptions.inline().singleThreaded();
        if (start.warmedUp) {
            pipeline.warmUp(
                    options,
                    standIn ->
                            TradePublisher.lapsInto(standIn, of.kind(), trades).accept(0));
        }
        this.own = new Publishing(pipeline.start(options));
        this.hand = HandWritten.start(of.kind(), trades, handResults);
    }

    public Contender own() {
        return own;
    }

    public Contender plain() {
        return plain;
    }

    /** Empty for a kind that has no hand-written version. */
    public Optional<Contender> hand() {
        return hand;
    }

    /** Ends the inputs, and gives the checksum. It throws unless all sides have the same, so that none wins by skipping work. */
    public long finish() throws Exception {
        own.finish();
        plain.finish();
        requireSame(plainResults, "in plain Java");
        if (hand.isPresent()) {
            hand.get().finish();
            requireSame(handResults, "by hand");
        }
        return ownResults.checksum();
    }

    private void requireSame(Results other, String where) {
        if (ownResults.checksum() != other.checksum()) {
            throw new IllegalStateException(of + " has the checksum " + ownResults.checksum() + " in Millrace, and "
                    + other.checksum() + " " + where);
        }
    }

    private final class Publishing extends Laps {
        private final Job job;
        private final LongConsumer laps;

        Publishing(Job job) {
            this.job = job;
            this.laps = TradePublisher.lapsInto(job, of.kind(), trades);
        }

        @Override
        protected void send(long lap) {
            laps.accept(lap);
        }

        @Override
        public void finish() {
            job.finish();
        }
    }
}
