package io.millrace.engine.tooling;

import io.millrace.engine.Sink;
import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Optional;

/**
 * A pipeline as its journal records it. Whatever changes no result is left out: threads, rate limits, the failure policy, and where
 * late and bad rows go. Immutable.
 *
 * @param functions a hash of the class files of the user's functions; empty if there are none
 * @param inputs by their channels
 * @param callers the steps that call out, by their channels
 * @param sinks those that take results, by their channels
 * @param files the SHA-256 of each {@link ReferenceFile}
 */
public record PipelineDescription(
        String name,
        String label,
        List<String> queries,
        String functions,
        int maxRowBytes,
        List<Input> inputs,
        List<Step> steps,
        List<Port> callers,
        List<Port> sinks,
        List<String> files) {
    /** An input. Its time's field and notation are empty where it has none. */
    public record Input(String name, Schema schema, String timeField, String timeNotation, String detail) {
        /** Whether it was a table that was read to its end before any other row. */
        public boolean wasLoaded() {
            return detail.equals(PipelineCodec.LOADED);
        }
    }

    /** An operator. Its signature is all that its state depends on, beside the rows that it stores; empty if it has no state. */
    public record Step(String name, List<String> upstream, String definition, String signature, Schema schema) {}

    /**
     * Where rows of one schema enter or leave.
     *
     * @param changeKey the key by which a sink took a table's changes; none for any other
     */
    public record Port(String name, String upstream, Schema schema, List<String> changeKey) {
        /** A port that takes no changes by key. */
        public Port(String name, String upstream, Schema schema) {
            this(name, upstream, schema, List.of());
        }

        /** A sink that gets the same rows as the recorded one did, and discards them. */
        public Sink standIn() {
            return new Sink() {
                @Override
                public void accept(Row row) {}

                @Override
                public List<String> key(Schema rows) {
                    return changeKey;
                }
            };
        }
    }

    /** Equal for pipelines that can be taken for the same. The pipeline's name doesn't count. */
    public String fingerprint() {
        return PipelineCodec.fingerprint(this);
    }

    /** The input of this name. */
    public Optional<Input> input(String wanted) {
        return inputs.stream().filter(input -> input.name.equals(wanted)).findFirst();
    }

    /** The operator of this name. */
    public Optional<Step> step(String wanted) {
        return steps.stream().filter(step -> step.name.equals(wanted)).findFirst();
    }
}
