package io.millrace.engine.internal.durable.match;

import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.SavedLag;
import io.millrace.engine.internal.graph.Provenance;
import io.millrace.engine.internal.runner.SavedState;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.LagSpec;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** Carries a step's state over lag by lag. The logical form names each lag by its place, so a lag that has moved is renamed. */
final class LagChange {
    private static final String STATES = "states";

    private LagChange() {}

    static List<SavedLag> lagsOf(LagSpec spec, Provenance known) {
        List<Field> output = spec.output().fields();
        List<SavedLag> lags = new ArrayList<>();
        for (LagSpec.Field field : spec.fields()) {
            String name = output.get(output.size() - spec.fields().size() + lags.size())
                    .name();
            String call = Objects.requireNonNull(known.formulas().get(name)).text();
            lags.add(new SavedLag(name, PipelineCodec.hash(call), field.kept(), field.rows()));
        }
        return lags;
    }

    /** Empty if no lag stays. */
    static Optional<AggregateChange> of(List<SavedLag> old, List<SavedLag> now) {
        Map<Integer, Integer> oldPlaces = new HashMap<>();
        List<String> added = new ArrayList<>();
        for (int i = 0; i < now.size(); i++) {
            SavedLag lag = now.get(i);
            int place = i;
            IntStream.range(0, old.size())
                    .filter(each -> old.get(each).isSameAs(lag))
                    .findFirst()
                    .ifPresentOrElse(found -> oldPlaces.put(place, found), () -> added.add(lag.name()));
        }
        List<String> removed = old.stream()
                .filter(lag -> now.stream().noneMatch(lag::isSameAs))
                .map(SavedLag::name)
                .toList();
        SavedState.Change saved = new SavedState.Change(
                spec -> withLags((LagSpec) spec, old), values -> moved(values, oldPlaces, now.size()));
        return oldPlaces.isEmpty()
                ? Optional.empty()
                : Optional.of(new AggregateChange(saved, oldPlaces.keySet(), added, removed));
    }

    /** A step with the same layout as the one that had these lags. It is only read. */
    private static LagSpec withLags(LagSpec now, List<SavedLag> lags) {
        List<Field> own = now.keying().schema().fields();
        String longest = own.stream()
                .map(Field::name)
                .max(Comparator.comparingInt(String::length))
                .orElse("");
        Schema.Builder builder = Schema.builder();
        own.forEach(field -> builder.field(field.name(), field.type()));
        for (int i = 0; i < lags.size(); i++) {
            builder.field(longest + " #" + i, lags.get(i).kept().fields().get(0).type());
        }
        Schema output = builder.build();
        List<LagSpec.Field> fields = IntStream.range(0, lags.size())
                .mapToObj(i -> new LagSpec.Field(
                        Column.of(output.fields().get(own.size() + i)),
                        lags.get(i).rows(),
                        null,
                        false))
                .toList();
        return new LagSpec(
                now.keying(), output, now.ttlNs(), "", "", output, null, fields, now.isByTime(), now.statedLateness());
    }

    private static StateValues moved(StateValues key, Map<Integer, Integer> oldPlaces, int count) {
        StateValues saved = key.values(STATES);
        StateValues states = StateValues.NONE;
        for (int i = 0; i < count; i++) {
            Integer place = oldPlaces.get(i);
            states = states.with(LagSpec.stateName(i), place == null ? null : saved.get(LagSpec.stateName(place)));
        }
        return key.with(STATES, states);
    }
}
