package io.millrace.bench.peers.esper;

import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.EventSender;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompileException;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.EPDeployException;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.pattern.CardPayments;
import io.millrace.bench.pattern.PatternEvents;
import io.millrace.bench.pattern.Rebounds;

/** Both patterns in Esper's match_recognize. What is public here is so for the generated code. */
public final class EsperPatterns extends Laps {
    /** Conditions bound the time, which spares Esper a window and a clock. So it never frees a card that falls silent. */
    private static final String CARD_TESTING = """
            @name('matches') select name, repeats, firstCents, lastCents from Event match_recognize (
              partition by name
              measures large.name as name, count(small.cents) + 1 as repeats, probe.cents as firstCents, large.cents as lastCents
              pattern (probe small{%1$d,} large)
              define probe as probe.cents < %2$d,
                small as small.cents < %2$d and small.timeMs - probe.timeMs < %4$d,
                large as large.cents > %3$d and large.timeMs - probe.timeMs < %4$d)
            """.formatted(
            CardPayments.LEAST_TRIES - 1, CardPayments.SMALL_CENTS, CardPayments.LARGE_CENTS, CardPayments.WITHIN_MS);

    private static final String REBOUNDS = """
            @name('matches') select name, repeats, firstCents, lastCents from Event match_recognize (
              partition by name
              measures up.name as name, count(down.cents) as repeats, peak.cents as firstCents, up.cents as lastCents
              pattern (peak down{%d,} up)
              define down as down.cents < prev(down.cents), up as up.cents > prev(up.cents))
            """.formatted(Rebounds.LEAST_FALLS);

    /** An event as a bean. Partial matches keep it, so none is reused. */
    public static final class NamedAmount {
        private final long timeMs;
        private final String name;
        private final long cents;

        NamedAmount(long timeMs, String name, long cents) {
            this.timeMs = timeMs;
            this.name = name;
            this.cents = cents;
        }

        public long getTimeMs() {
            return timeMs;
        }

        public String getName() {
            return name;
        }

        public long getCents() {
            return cents;
        }
    }

    /** Takes a match's columns as arguments. */
    public record MatchSubscriber(Results results) {
        public void update(String name, long repeats, long firstCents, long lastCents) {
            results.add(PatternEvents.digest(name.hashCode(), repeats, firstCents, lastCents));
        }
    }

    private final PatternEvents events;
    private final EPRuntime runtime;
    private final EventSender sender;

    public EsperPatterns(Track track) throws EPCompileException, EPDeployException {
        events = (PatternEvents) track.workload();
        Configuration config = EsperTotals.configuration(NamedAmount.class);
        EPCompiled compiled = EPCompilerProvider.getCompiler()
                .compile(events instanceof CardPayments ? CARD_TESTING : REBOUNDS, new CompilerArguments(config));
        runtime = EPRuntimeProvider.getDefaultRuntime(config);
        String deployment = runtime.getDeploymentService().deploy(compiled).getDeploymentId();
        runtime.getDeploymentService()
                .getStatement(deployment, "matches")
                .setSubscriber(new MatchSubscriber(track.results()));
        sender = runtime.getEventService().getEventSender("Event");
    }

    @Override
    protected void send(long lap) {
        for (int i = 0; i < events.keys.length; i++) {
            sender.sendEvent(new NamedAmount(events.timeMs(lap, i), events.keys[i], events.cents[i]));
        }
    }

    @Override
    public void finish() {
        runtime.destroy();
    }
}
