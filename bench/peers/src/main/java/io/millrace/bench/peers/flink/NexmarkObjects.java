package io.millrace.bench.peers.flink;

import io.millrace.bench.workload.Auctions;
import io.millrace.bench.workload.Workload;

/** Nexmark's events for the DataStream API: one object of each kind, filled again for each event. */
final class NexmarkObjects {
    private NexmarkObjects() {}

    static final class Bid {
        long timeMs;
        long auction;
        long bidder;
        long price;
        String channel = "";
        String url = "";
        String extra = "";
    }

    sealed interface Arrival {
        /** The person, or the auction's seller. */
        long personId();
    }

    static final class Person implements Arrival {
        long timeMs;
        long id;
        String name = "";
        String email = "";
        String city = "";

        @Override
        public long personId() {
            return id;
        }
    }

    static final class Auction implements Arrival {
        long timeMs;
        long id;
        long seller;
        long initialBid;
        long category;
        String item = "";

        @Override
        public long personId() {
            return seller;
        }
    }

    static RecordFactory<Bid> bids(Workload workload) {
        Bid made = new Bid();
        return new Bids<>(workload) {
            @Override
            public Bid make(long lap, int index) {
                Auctions.Bid bid = bids[index];
                made.timeMs = timeMs(lap, index);
                made.auction = bid.auction() + lap * Auctions.LAP_IDS;
                made.bidder = bid.bidder() + lap * Auctions.LAP_IDS;
                made.price = bid.price();
                made.channel = bid.channel().string();
                made.url = bid.url().string();
                made.extra = bid.extra().string();
                return made;
            }
        };
    }

    static RecordFactory<Arrival> arrivals(Workload workload) {
        Person madePerson = new Person();
        Auction madeAuction = new Auction();
        return new Arrivals<>(workload) {
            @Override
            Arrival person(Auctions.Person person, long timeMs, long ids) {
                madePerson.timeMs = timeMs;
                madePerson.id = person.id() + ids;
                madePerson.name = person.name().string();
                madePerson.email = person.email().string();
                madePerson.city = person.city().string();
                return madePerson;
            }

            @Override
            Arrival auction(Auctions.Auction auction, long timeMs, long ids) {
                madeAuction.timeMs = timeMs;
                madeAuction.id = auction.id() + ids;
                madeAuction.seller = auction.seller() + ids;
                madeAuction.initialBid = auction.initialBid();
                madeAuction.category = auction.category();
                madeAuction.item = auction.item().string();
                return madeAuction;
            }
        };
    }
}
