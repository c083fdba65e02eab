package io.millrace.engine.internal.publish;

/** What a publisher's last check tells beside its verdict. The publisher's thread owns it. */
public final class CheckReceipt {
    private long sequence;

    public void fill(long rowSequence) {
        sequence = rowSequence;
    }

    void clear() {
        fill(0);
    }

    long sequence() {
        return sequence;
    }
}
