package io.millrace.bench.everyday;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** Sessions in plain Java. The map is in order of access, so its first session is the next to end. */
final class PlainSessions extends Laps {
    private static final long GAP_NS = Pipelines.SESSION_GAP.toNanos();

    private final Map<String, Session> sessions = new LinkedHashMap<>(16, 0.75f, true);
    private final Trades trades;
    private final Results results;

    /** No session ends before it. */
    private long nextEndNs;

    private static final class Session {
        long startNs;
        long endNs;
        long count;
        long volume;
        long high;
    }

    PlainSessions(Trades trades, Results results) {
        this.trades = trades;
        this.results = results;
    }

    @Override
    protected void send(long lap) {
        long startNs = trades.startNs(lap);
        for (int i = 0; i < trades.rows(); i++) {
            onTrade(startNs + trades.offsetsNs[i], trades.symbols[i], trades.prices[i], trades.sizes[i]);
        }
    }

    @Override
    public void finish() {
        fireUpTo(Long.MAX_VALUE);
    }

    private void onTrade(long timeNs, String symbol, long price, long size) {
        if (timeNs >= nextEndNs) {
            fireUpTo(timeNs);
        }
        Session session = sessions.get(symbol);
        if (session == null) {
            session = new Session();
            session.startNs = timeNs;
            sessions.put(symbol, session);
        }
        session.endNs = timeNs + GAP_NS;
        session.count++;
        session.volume += size;
        session.high = Math.max(session.high, price);
    }

    private void fireUpTo(long timeNs) {
        for (Iterator<Map.Entry<String, Session>> entries = sessions.entrySet().iterator(); entries.hasNext(); ) {
            Map.Entry<String, Session> entry = entries.next();
            Session session = entry.getValue();
            if (session.endNs > timeNs) {
                nextEndNs = session.endNs;
                return;
            }
            results.add(Digests.window(
                    entry.getKey().length(), session.startNs, session.count, session.volume, session.high));
            entries.remove();
        }
    }
}
