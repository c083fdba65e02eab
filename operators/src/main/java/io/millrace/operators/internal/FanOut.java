package io.millrace.operators.internal;

import io.millrace.row.internal.FlatRow;
import java.util.Arrays;
import java.util.List;

/** Hands everything to several operators, in order. */
public final class FanOut implements Operator {
    private final Operator[] branches;

    private FanOut(Operator[] branches) {
        this.branches = branches;
    }

    /** One operator that feeds all of these, which may be none. */
    public static Operator of(List<Operator> branches) {
        return branches.size() == 1 ? branches.get(0) : new FanOut(branches.toArray(Operator[]::new));
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        for (Operator branch : branches) {
            branch.onRow(row, timeNs);
        }
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        for (Operator branch : branches) {
            branch.onWatermark(watermarkNs, silenceNs);
        }
    }

    @Override
    public boolean needsWatermarks() {
        return Arrays.stream(branches).anyMatch(Operator::needsWatermarks);
    }
}
