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

/** Publishes the people and auctions of {@link Auctions}, in order of time. */
final class SellerLaps extends JobLaps {
    static final Schema PERSON = Schema.builder()
            .timestamp("ts")
            .int64("id")
            .string("name")
            .string("email")
            .string("city")
            .build();
    private static final TimestampField JOINED = PERSON.timestampField("ts");
    private static final LongField PERSON_ID = PERSON.longField("id");
    private static final StringField NAME = PERSON.stringField("name");
    private static final StringField EMAIL = PERSON.stringField("email");
    private static final StringField CITY = PERSON.stringField("city");

    static final Schema AUCTION = Schema.builder()
            .timestamp("ts")
            .int64("id")
            .int64("seller")
            .int64("initial_bid")
            .int64("category")
            .string("item")
            .build();
    private static final TimestampField OPENED = AUCTION.timestampField("ts");
    private static final LongField AUCTION_ID = AUCTION.longField("id");
    private static final LongField SELLER = AUCTION.longField("seller");
    private static final LongField INITIAL_BID = AUCTION.longField("initial_bid");
    private static final LongField CATEGORY = AUCTION.longField("category");
    private static final StringField ITEM = AUCTION.stringField("item");

    private final Language language;
    private final Auctions events;
    private final Publisher people = job().publisher("people");
    private final Publisher auctions = job().publisher("auctions");

    SellerLaps(Language language, Pipeline pipeline, RunMode way, Track track) {
        super(pipeline, way, track);
        this.language = language;
        events = ((Nexmark) track.workload()).events();
    }

    @Override
    protected void send(long lap) {
        int next = 0;
        for (Auctions.Auction auction : events.auctions) {
            while (next < events.people.length && events.people[next].timeMs() <= auction.timeMs()) {
                onPerson(events.people[next++], lap * Auctions.LAP_MS, lap * Auctions.LAP_IDS);
            }
            onAuction(auction, lap * Auctions.LAP_MS, lap * Auctions.LAP_IDS);
        }
    }

    private void onPerson(Auctions.Person person, long laterMs, long laterIds) {
        RowWriter row = people.row()
                .set(JOINED, (person.timeMs() + laterMs) * Amounts.NS_PER_MS)
                .set(PERSON_ID, person.id() + laterIds);
        BidLaps.setText(language, row, NAME, person.name());
        BidLaps.setText(language, row, EMAIL, person.email());
        BidLaps.setText(language, row, CITY, person.city());
        people.publish();
    }

    private void onAuction(Auctions.Auction auction, long laterMs, long laterIds) {
        RowWriter row = auctions.row()
                .set(OPENED, (auction.timeMs() + laterMs) * Amounts.NS_PER_MS)
                .set(AUCTION_ID, auction.id() + laterIds)
                .set(SELLER, auction.seller() + laterIds)
                .set(INITIAL_BID, auction.initialBid())
                .set(CATEGORY, auction.category());
        BidLaps.setText(language, row, ITEM, auction.item());
        auctions.publish();
    }
}
