package io.millrace.bench.peers.flink;

import io.millrace.bench.workload.Auctions;
import io.millrace.bench.workload.Nexmark;
import io.millrace.bench.workload.Workload;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.stream.Stream;
import org.apache.flink.table.data.BoxedWrapperRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/** Nexmark's events in the internal form of Flink SQL: one row of each kind, filled again for each event with no boxing. */
final class NexmarkRows {
    static final String BID_COLUMNS =
            "ts TIMESTAMP(3), auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, extra STRING";

    /** A person's row has NULL in an auction's columns, and the other way round. */
    static final String ARRIVAL_COLUMNS =
            "ts TIMESTAMP(3), is_person BOOLEAN, id BIGINT, name STRING, email STRING, city STRING,"
                    + " seller BIGINT, initial_bid BIGINT, category BIGINT, item STRING";

    private NexmarkRows() {}

    static RecordFactory<RowData> bids(Workload workload) {
        BoxedWrapperRowData row = new BoxedWrapperRowData(7);
        // Wrapping bytes for Flink takes three objects, so it is done beforehand.
        IdentityHashMap<Auctions.Text, StringData> wrapped = new IdentityHashMap<>();
        StringData[] texts = Arrays.stream(((Nexmark) workload).events().bids)
                .flatMap(bid -> Stream.of(bid.channel(), bid.url(), bid.extra()))
                .map(text -> wrapped.computeIfAbsent(text, same -> StringData.fromBytes(same.utf8())))
                .toArray(StringData[]::new);
        return new Bids<>(workload) {
            @Override
            public RowData make(long lap, int index) {
                Auctions.Bid bid = bids[index];
                row.setNonPrimitiveValue(0, TimestampData.fromEpochMillis(timeMs(lap, index)));
                row.setLong(1, bid.auction() + lap * Auctions.LAP_IDS);
                row.setLong(2, bid.bidder() + lap * Auctions.LAP_IDS);
                row.setLong(3, bid.price());
                row.setNonPrimitiveValue(4, texts[3 * index]);
                row.setNonPrimitiveValue(5, texts[3 * index + 1]);
                row.setNonPrimitiveValue(6, texts[3 * index + 2]);
                return row;
            }
        };
    }

    static RecordFactory<RowData> arrivals(Workload workload) {
        BoxedWrapperRowData personRow = new BoxedWrapperRowData(10);
        BoxedWrapperRowData auctionRow = new BoxedWrapperRowData(10);
        return new Arrivals<>(workload) {
            @Override
            RowData person(Auctions.Person person, long timeMs, long ids) {
                personRow.setNonPrimitiveValue(0, TimestampData.fromEpochMillis(timeMs));
                personRow.setBoolean(1, true);
                personRow.setLong(2, person.id() + ids);
                personRow.setNonPrimitiveValue(
                        3, StringData.fromBytes(person.name().utf8()));
                personRow.setNonPrimitiveValue(
                        4, StringData.fromString(person.email().string()));
                personRow.setNonPrimitiveValue(
                        5, StringData.fromString(person.city().string()));
                return personRow;
            }

            @Override
            RowData auction(Auctions.Auction auction, long timeMs, long ids) {
                auctionRow.setNonPrimitiveValue(0, TimestampData.fromEpochMillis(timeMs));
                auctionRow.setBoolean(1, false);
                auctionRow.setLong(2, auction.id() + ids);
                auctionRow.setLong(6, auction.seller() + ids);
                auctionRow.setLong(7, auction.initialBid());
                auctionRow.setLong(8, auction.category());
                auctionRow.setNonPrimitiveValue(
                        9, StringData.fromString(auction.item().string()));
                return auctionRow;
            }
        };
    }
}
