package io.millrace.examples;

import static io.millrace.operators.Aggregates.count;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.engine.Verdict;
import io.millrace.operators.Rule;
import io.millrace.row.BooleanField;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.TimestampField;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Holds each new order to its account's limits, which change while the job runs. A refused order uses none up. One thread owns an instance. */
public final class PreTradeLimits {
    private static final TimestampField TS = OpenOrders.MESSAGE.timestampField("ts");
    private static final Schema LIMIT = Schema.builder()
            .string("account")
            .int64("max_exposure")
            .int64("max_open")
            .build();
    private static final int MAX_MESSAGES_PER_SECOND = 5;

    private static final Schema ANSWER =
            Schema.builder().int64("exposure").json("reasons").build();
    private static final LongField EXPOSURE = ANSWER.longField("exposure");
    private static final JsonField REASONS = ANSWER.jsonField("reasons");

    private final Publisher messages;
    private final Publisher limits;
    private final RowWriter answer = ANSWER.newRow();

    record Message(long timeMs, String account, String kind, long order, long quantity) {}

    PreTradeLimits(Job job) {
        messages = job.publisher("messages");
        limits = job.publisher("limits");
    }

    /** The argument is a new folder for the journal. */
    public static void main(String[] args) {
        Path folder = Path.of(args[0]);
        try (Job job = pipeline().start(JobOptions.inline().journal(folder))) {
            PreTradeLimits desk = new PreTradeLimits(job);
            desk.show(new Message(0, "A", "NEW", 1, 100));
            desk.limit("A", 1000, 3);
            desk.show(new Message(1000, "A", "NEW", 2, 100));
            desk.show(new Message(2000, "A", "NEW", 3, 1000));
            desk.show(new Message(3000, "A", "NEW", 4, 10));
            desk.show(new Message(4000, "A", "FILL", 2, 100));
            desk.limit("A", 50, 3);
            desk.show(new Message(5000, "A", "NEW", 5, 1));
            desk.show(new Message(6000, "A", "CANCEL", 4, 0));
            desk.show(new Message(7000, "A", "NEW", 6, -120));
            desk.show(new Message(8000, "A", "CANCEL", 3, 0));
        }
    }

    static Pipeline pipeline() {
        Pipeline pipeline = Pipeline.named("pre-trade").rememberRequests(Duration.ofHours(1));
        RowStream limits = pipeline.input("limits", LIMIT);
        RowStream booked = pipeline.input("messages", OpenOrders.MESSAGE, EventTime.of("ts"))
                .keyBy("account", "symbol")
                .process(OpenOrders.BOOKED, new OpenOrders(), OpenOrders.ORDERS, OpenOrders.POSITIONS)
                .named("book")
                .keyBy("account")
                .lookBack()
                .aggregate(count().over(Duration.ofSeconds(1)).as("messages"))
                .named("rate")
                .keyBy("account")
                .lookupJoin(limits.keyBy("account"))
                .keepUnmatched()
                .combine()
                .named("limit");
        RowStream judged = judge(booked);
        LongField exposure = judged.schema().longField("exposure");
        JsonField reasons = judged.schema().jsonField("reasons");
        judged.commitWhen(Rule.noneHolds(reasons), "book")
                .map(ANSWER, (row, out) -> out.set(EXPOSURE, row.get(exposure)).setFrom(REASONS, row, reasons))
                .reply();
        return pipeline;
    }

    /** Fills and cancels have happened, so no rule holds for them. */
    private static RowStream judge(RowStream booked) {
        Schema schema = booked.schema();
        BooleanField isNew = schema.booleanField("is_new");
        LongField exposure = schema.longField("exposure");
        LongField openOrders = schema.longField("open_orders");
        LongField messages = schema.longField("messages");
        LongField maxExposure = schema.longField("max_exposure");
        LongField maxOpen = schema.longField("max_open");
        return booked.rules(
                "reasons",
                Rule.of("exposure", row -> row.get(isNew) && row.get(exposure) > row.getOr(maxExposure, 0)),
                Rule.of("open_orders", row -> row.get(isNew) && row.get(openOrders) > row.getOr(maxOpen, 0)),
                Rule.of("throttle", row -> row.get(isNew) && row.get(messages) > MAX_MESSAGES_PER_SECOND));
    }

    void limit(String account, long maxExposure, long maxOpen) {
        limits.row()
                .set(LIMIT.stringField("account"), account)
                .set(LIMIT.longField("max_exposure"), maxExposure)
                .set(LIMIT.longField("max_open"), maxOpen);
        limits.publish();
    }

    /** Books a message unless it is refused, and words the answer. */
    String check(Message message) {
        messages.row()
                .set(TS, TimeUnit.MILLISECONDS.toNanos(message.timeMs))
                .set(OpenOrders.ACCOUNT, message.account)
                .set(OpenOrders.SYMBOL, "ACME")
                .set(OpenOrders.KIND, message.kind)
                .set(OpenOrders.ORDER, message.order)
                .set(OpenOrders.QUANTITY, message.quantity);
        Verdict verdict = messages.check(answer, message.kind + " " + message.order + " " + message.timeMs);
        return verdict == Verdict.ANSWERED
                ? "exposure " + answer.get(EXPOSURE) + ", reasons " + answer.get(REASONS)
                : verdict.name();
    }

    private void show(Message message) {
        System.out.println(message.kind + " " + message.order + ": " + check(message));
    }
}
