package io.millrace.bench.own;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.Nexmark;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.operators.Window;
import io.millrace.row.DecimalField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.util.function.ToLongFunction;

/** Starts a query of Nexmark, with a sink that digests its results. */
final class NexmarkJobs {
    private NexmarkJobs() {}

    static Contender start(Language language, RunMode way, Track track) {
        Nexmark.Question question = ((Nexmark) track.workload()).question();
        Pipeline pipeline = Pipeline.named("nexmark");
        RowStream stream =
                language == Language.SQL ? NexmarkSql.addTo(pipeline, question) : NexmarkJava.addTo(pipeline, question);
        ToLongFunction<Row> digest = digest(question, stream.schema());
        Results results = track.results();
        stream.to(row -> results.add(digest.applyAsLong(row)));
        return question == Nexmark.Question.Q8
                ? new SellerLaps(language, pipeline, way, track)
                : new BidLaps(language, pipeline, way, track);
    }

    private static ToLongFunction<Row> digest(Nexmark.Question question, Schema result) {
        return switch (question) {
            case Q0, Q7 -> {
                LongField price = result.longField("price");
                yield ofBid(result, row -> row.get(price));
            }
            case Q1 -> {
                DecimalField price = result.decimalField("price");
                yield ofBid(result, row -> row.getUnscaled(price));
            }
            case Q2, Q5 -> {
                LongField auction = result.longField("auction");
                LongField value = result.longField(question == Nexmark.Question.Q2 ? "price" : "n");
                yield row -> Nexmark.digest(row.get(auction), 0, row.get(value));
            }
            case Q8 -> {
                LongField id = result.longField("id");
                TimestampField start = result.timestampField(Window.START);
                StringField name = result.stringField("name");
                yield row -> Nexmark.digest(row.get(id), row.get(start) / Amounts.NS_PER_MS, row.byteLength(name));
            }
            case Q11 -> {
                LongField bidder = result.longField("bidder");
                TimestampField start = result.timestampField(Window.START);
                TimestampField end = result.timestampField(Window.END);
                LongField count = result.longField("n");
                yield row -> Nexmark.digest(
                        row.get(bidder), (row.get(start) + row.get(end)) / Amounts.NS_PER_MS, row.get(count));
            }
        };
    }

    private static ToLongFunction<Row> ofBid(Schema result, ToLongFunction<Row> price) {
        LongField auction = result.longField("auction");
        LongField bidder = result.longField("bidder");
        TimestampField time = result.timestampField("ts");
        StringField extra = result.stringField("extra");
        return row -> Nexmark.digest(
                row.get(auction) + row.get(bidder),
                row.get(time) / Amounts.NS_PER_MS,
                price.applyAsLong(row) + row.byteLength(extra));
    }
}
