package io.millrace.query.internal.function;

import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.row.FieldType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Builds the values that an analytic function carries from one row of a key to the next. The first is its result. */
final class RecurrenceBuilder {
    private final FunctionCall call;
    private final OverPartition partition;
    private final List<Term> reads;
    private final Object owner;
    private final Map<Term, Term> next = new LinkedHashMap<>();

    /** Calls with equal settings, values and partitions share their state. */
    RecurrenceBuilder(FunctionCall call, OverPartition partition, Object settings, List<Term> values) {
        this.call = call;
        this.partition = partition;
        this.reads = partition.reads(values);
        // As one term, which is quick to compare however many values there are.
        this.owner = call.terms()
                .of(new Operation.Previous(List.of(settings, values, partition), -1), FieldType.BOOLEAN, call.span());
    }

    /** Adds a state slot, and returns the term for its value after the key's previous row. */
    Term slot(FieldType type) {
        Term previous = call.terms().of(new Operation.Previous(owner, next.size()), type, call.span());
        next.put(previous, previous);
        return previous;
    }

    /** Sets the slot's next value, for a row that meets the partition's condition. */
    void set(Term slot, Term value) {
        Term when = partition.when();
        next.put(slot, when == null ? value : call.terms().choice(when, value, slot, call.span()));
    }

    Term result() {
        List<Term> previous = List.copyOf(next.keySet());
        return call.terms()
                .of(
                        new Operation.Recurrence(
                                previous, List.copyOf(next.values()), partition.keys(), partition.isByTime()),
                        previous.get(0).type(),
                        call.span(),
                        reads);
    }
}
