package io.millrace.query.internal.script;

import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.operators.internal.spec.Signatures;
import io.millrace.query.internal.geoip.GeoIpFiles;
import io.millrace.row.FieldType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Settings for how a query's steps run, and the files that they look addresses up in. Only those, and what a journal has fixed, change a result.
 *
 * @param hasDoubleExtremes whether min and max read STRING and JSON as DOUBLEs, as a journal may have fixed
 * @param recordedSteps those of the journal that the query goes on with
 */
public record QueryTuning(
        @Nullable Sink lateRows,
        int partitions,
        @Nullable Double rowsPerSecond,
        boolean hasDoubleExtremes,
        List<PipelineDescription.Step> recordedSteps,
        GeoIpFiles geoIp) {
    public static final QueryTuning PLAIN = new QueryTuning(null, 1, null, false, List.of(), GeoIpFiles.NONE);

    public QueryTuning withLateRows(Sink sink) {
        return new QueryTuning(sink, partitions, rowsPerSecond, hasDoubleExtremes, recordedSteps, geoIp);
    }

    public QueryTuning withPartitions(int count) {
        return new QueryTuning(
                lateRows,
                StepWork.checkWorkers("the number of partitions", count),
                rowsPerSecond,
                hasDoubleExtremes,
                recordedSteps,
                geoIp);
    }

    public QueryTuning withRate(double rate) {
        return new QueryTuning(
                lateRows, partitions, StepWork.Pace.checkRate(rate), hasDoubleExtremes, recordedSteps, geoIp);
    }

    /** For a query that goes on from a recorded one, whose stored rows and outputs have the types that it gave. */
    public QueryTuning continuing(PipelineDescription recorded) {
        return new QueryTuning(
                lateRows,
                partitions,
                rowsPerSecond,
                recorded.steps().stream()
                        .anyMatch(step -> Signatures.hasDoubleExtremeOfText(step.signature(), step.schema())),
                recorded.steps(),
                geoIp);
    }

    public QueryTuning withGeoIp(GeoIpFiles files) {
        return new QueryTuning(lateRows, partitions, rowsPerSecond, hasDoubleExtremes, recordedSteps, files);
    }

    /** For a recorded query as it ran, with the journal's copies of its files. */
    public static QueryTuning asRecorded(JournalReader journal, PipelineDescription recorded) {
        return PLAIN.continuing(recorded).withGeoIp(GeoIpFiles.recorded(journal.filesOf(recorded)));
    }

    /** Whether the journal has a step that checks the order of rows for a call, whose result is a BOOLEAN named after it. */
    public boolean hasOrderCheckOf(String callText, String fieldName) {
        return recordedSteps.stream()
                .anyMatch(step -> !step.signature().isEmpty()
                        && step.definition().contains(callText)
                        && step.schema().fields().stream()
                                .anyMatch(field -> field.type().equals(FieldType.BOOLEAN)
                                        && field.name().startsWith(fieldName)));
    }
}
