package io.millrace.bench.peers;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Track;

/** A contender on W1 or W2 whose engine runs in the caller's thread. */
public abstract class Caller implements Contender {
    protected final PeerEvents events;
    private final Pace pace;
    private long lap;
    private long nowMs;

    protected Caller(Track track) {
        this.events = new PeerEvents(track.workload());
        this.pace = track.pace();
    }

    protected abstract void send(Object key, long amount);

    /** Moves the engine's clock, which starts at 0. It is called only where there are windows, and only when time has moved. */
    protected abstract void advanceTo(long timeMs);

    protected abstract void close();

    @Override
    public final void run(int laps) {
        for (int i = 0; i < laps; i++) {
            sendLap();
            lap++;
        }
    }

    private void sendLap() {
        boolean windowed = events.windowed();
        for (int i = 0; i < events.perLap(); i++) {
            if (windowed && events.timeMs(lap, i) > nowMs) {
                nowMs = events.timeMs(lap, i);
                advanceTo(nowMs);
            }
            pace.awaitNext();
            send(events.key(i), events.amount(i));
        }
    }

    @Override
    public final void finish() {
        if (events.windowed()) {
            advanceTo(events.timeMs(lap, 0));
        }
        close();
    }
}
