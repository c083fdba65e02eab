package io.millrace.bench.contest;

/** A contender that sends its events from the calling thread. */
public abstract class Laps implements Contender {
    private long nextLap;

    /** Sends one lap, counted from 0. */
    protected abstract void send(long lap);

    @Override
    public final void run(int laps) {
        for (int i = 0; i < laps; i++) {
            send(nextLap++);
        }
    }
}
