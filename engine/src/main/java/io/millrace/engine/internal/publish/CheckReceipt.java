package io.millrace.engine.internal.publish;

/** What a publisher's last check tells beside its verdict. The publisher's thread owns it. */
public final class CheckReceipt {
    private long sequence;
    private boolean isRepeat;

    public void fill(long rowSequence, boolean repeats) {
        sequence = rowSequence;
        isRepeat = repeats;
    }

    void clear() {
        fill(0, false);
    }

    long sequence() {
        return sequence;
    }

    boolean isRepeat() {
        return isRepeat;
    }
}
