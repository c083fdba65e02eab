package io.millrace.bench.everyday;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;

/** Feeds {@link CardHistories}, and adds up the digests of its answers. */
final class PlainLookBacks extends Laps {
    private final CardHistories histories = new CardHistories();
    private final Trades trades;
    private final Results results;
    private final boolean countsCountries;

    PlainLookBacks(Trades trades, Results results, boolean countsCountries) {
        this.trades = trades;
        this.results = results;
        this.countsCountries = countsCountries;
    }

    @Override
    protected void send(long lap) {
        long startNs = trades.startNs(lap);
        String[] cards = trades.cards(lap);
        for (int i = 0; i < cards.length; i++) {
            onPayment(startNs + trades.offsetsNs[i], cards[i], trades.countries[i], trades.prices[i]);
        }
    }

    @Override
    public void finish() {}

    private void onPayment(long timeNs, String card, String country, long amount) {
        histories.add(timeNs, card, countsCountries ? country : null, amount);
        results.add(Digests.lookBacks(
                card.length(),
                histories.count(),
                histories.spent(),
                countsCountries ? histories.countries() : histories.largest()));
    }
}
