package io.millrace.bench.own;

import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.Auctions;
import io.millrace.bench.workload.Nexmark;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.net.URL;

/** Publishes the bids of {@link Auctions}, every field of each. */
final class BidLaps extends JobLaps {
    static final Schema BID = Schema.builder()
            .timestamp("ts")
            .int64("auction")
            .int64("bidder")
            .int64("price")
            .string("channel")
            .string("url")
            .string("extra")
            .build();
    static final TimestampField TS = BID.timestampField("ts");
    static final LongField AUCTION = BID.longField("auction");
    static final LongField BIDDER = BID.longField("bidder");
    static final LongField PRICE = BID.longField("price");
    static final StringField EXTRA = BID.stringField("extra");
    private static final StringField CHANNEL = BID.stringField("channel");
    private static final StringField URL = BID.stringField("url");

    private final Language language;
    private final Auctions.Bid[] bids;
    private final Publisher publisher = job().publisher("bids");

    BidLaps(Language language, Pipeline pipeline, RunMode way, Track track) {
        super(pipeline, way, track);
        this.language = language;
        bids = ((Nexmark) track.workload()).events().bids;
    }

    /** Each language gets text as its rival does: Flink's DataStream has Strings, and its SQL has UTF-8. */
    static RowWriter setText(Language language, RowWriter row, StringField field, Auctions.Text text) {
        return language == Language.JAVA
                ? row.set(field, text.string())
                : row.setUtf8(field, text.utf8(), 0, text.utf8().length);
    }

    @Override
    protected void send(long lap) {
        for (Auctions.Bid bid : bids) {
            onBid(bid, lap * Auctions.LAP_MS, lap * Auctions.LAP_IDS);
        }
    }

    private void onBid(Auctions.Bid bid, long laterMs, long laterIds) {
        RowWriter row = publisher
                .row()
                .set(TS, (bid.timeMs() + laterMs) * Amounts.NS_PER_MS)
                .set(AUCTION, bid.auction() + laterIds)
                .set(BIDDER, bid.bidder() + laterIds)
                .set(PRICE, bid.price());
        setText(language, row, CHANNEL, bid.channel());
        setText(language, row, URL, bid.url());
        setText(language, row, EXTRA, bid.extra());
        publisher.publish();
    }
}
