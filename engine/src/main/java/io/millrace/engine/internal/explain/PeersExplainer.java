package io.millrace.engine.internal.explain;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.operators.internal.spec.PeersSpec;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows of one key and time share the last one's results, so that row's frames become theirs. */
final class PeersExplainer implements StepExplainer {
    private final Set<String> fields;
    private final StepKeys keys;

    PeersExplainer(PeersSpec spec) {
        this.fields = spec.results().stream().map(Column::name).collect(Collectors.toSet());
        this.keys = new StepKeys(spec.keying());
    }

    /** Whether a reorder buffer has released two rows together. */
    static boolean areTied(Passage one, Passage other) {
        return one.timing == EntryContext.TIED
                && other.timing == EntryContext.TIED
                && one.timeNs == other.timeNs
                && one.moment.sequence() == other.moment.sequence();
    }

    @Override
    public Account begin(Passage passage) {
        FlatRow values = keys.valuesOf(passage.row());
        if (values == null) {
            return Account.NONE;
        }
        List<@Nullable Object> key = keys.keyIn(values);
        return new Account() {
            private Passage last = passage;

            @Override
            public void onLaterRow(Passage other) {
                last = areTied(passage, other) && keys.hasKey(other.row(), key) ? other : last;
            }

            @Override
            public void onResult(List<Account> earlier) {
                Set<Passage> way = Stream.iterate(last, Objects::nonNull, each -> each.previous)
                        .collect(Collectors.toSet());
                for (Account account : earlier) {
                    if (account instanceof LookBackExplainer.Frames frames) {
                        frames.shareWith(way, fields);
                    }
                }
            }
        };
    }
}
