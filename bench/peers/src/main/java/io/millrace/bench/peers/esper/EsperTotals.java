package io.millrace.bench.peers.esper;

import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.EventSender;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.common.client.hook.exception.ExceptionHandler;
import com.espertech.esper.common.client.hook.exception.ExceptionHandlerFactory;
import com.espertech.esper.common.client.hook.exception.ExceptionHandlerFactoryContext;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompileException;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.EPDeployException;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.peers.Caller;
import io.millrace.bench.peers.PeerEvents;
import io.millrace.bench.workload.W1;
import org.jspecify.annotations.Nullable;

/** W1 and W2 in Esper's query language. What is public here is so for the generated code. */
public final class EsperTotals extends Caller {
    private static final String TUMBLING = """
            create context EachWindow start @now end after %d milliseconds;
            @name('totals') context EachWindow
            select key, count(*), sum(amount) from Event(amount > %d) group by key output snapshot when terminated
            """.formatted(PeerEvents.WINDOW_MS, W1.MIN_AMOUNT);
    private static final String RUNNING = "@name('totals') select key, count(*), sum(amount) from Event group by key";

    /** An event as a bean. A snapshot reads each group's key from an event that it kept, so none is reused. */
    public static final class Event {
        private final Object key;
        private final long amount;

        Event(Object key, long amount) {
            this.key = key;
            this.amount = amount;
        }

        public Object getKey() {
            return key;
        }

        public long getAmount() {
            return amount;
        }
    }

    /** Takes a result's columns as arguments, which spares Esper an event for it. */
    public static final class Subscriber {
        private final Results results;
        private final boolean windowed;

        /** Esper only logs what a subscriber throws. */
        private @Nullable RuntimeException failure;

        Subscriber(Results results, boolean windowed) {
            this.windowed = windowed;
            this.results = results;
        }

        public void update(Object key, long count, long sum) {
            try {
                results.add(PeerEvents.digest(windowed, key, count, sum));
            } catch (RuntimeException e) {
                failure = e;
            }
        }
    }

    /** Passes a statement's failure to the caller, where Esper would only log it. */
    public static final class Rethrow implements ExceptionHandlerFactory {
        @Override
        public ExceptionHandler getHandler(ExceptionHandlerFactoryContext factoryContext) {
            return context -> {
                throw new IllegalStateException("Esper failed in " + context.getEpl(), context.getThrowable());
            };
        }
    }

    private final Subscriber subscriber;
    private final EPRuntime runtime;
    private final EventSender sender;

    public EsperTotals(Track track) throws EPCompileException, EPDeployException {
        super(track);
        subscriber = new Subscriber(track.results(), events.windowed());
        Configuration config = configuration(Event.class);
        EPCompiled compiled = EPCompilerProvider.getCompiler()
                .compile(events.windowed() ? TUMBLING : RUNNING, new CompilerArguments(config));
        runtime = EPRuntimeProvider.getDefaultRuntime(config);
        runtime.getEventService().advanceTime(0);
        String deployment = runtime.getDeploymentService().deploy(compiled).getDeploymentId();
        runtime.getDeploymentService().getStatement(deployment, "totals").setSubscriber(subscriber);
        sender = runtime.getEventService().getEventSender("Event");
    }

    static Configuration configuration(Class<?> event) {
        Configuration config = new Configuration();
        config.getCommon().addEventType("Event", event);
        config.getCompiler().getByteCode().setAllowSubscriber(true);
        config.getRuntime().getExecution().setDisableLocking(true);
        config.getRuntime().getThreading().setInternalTimerEnabled(false);
        config.getRuntime().getThreading().setListenerDispatchPreserveOrder(false);
        config.getRuntime().getThreading().setInsertIntoDispatchPreserveOrder(false);
        config.getRuntime().getExceptionHandling().addClass(Rethrow.class);
        return config;
    }

    @Override
    protected void send(Object key, long amount) {
        sender.sendEvent(new Event(key, amount));
        if (subscriber.failure != null) {
            throw subscriber.failure;
        }
    }

    @Override
    protected void advanceTo(long timeMs) {
        runtime.getEventService().advanceTime(timeMs);
    }

    @Override
    protected void close() {
        runtime.destroy();
    }
}
