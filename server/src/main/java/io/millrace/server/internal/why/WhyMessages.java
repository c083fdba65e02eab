package io.millrace.server.internal.why;

import io.millrace.engine.Explanation;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.server.internal.api.RowSet;
import io.millrace.server.internal.api.WhyResponse;
import io.millrace.server.internal.check.RowMessages;
import java.util.List;
import java.util.Optional;

/** One explanation as the API gives it. Once its rows' text has reached {@link RowMessages#MAX_CHARS}, further ones count as unlisted. */
final class WhyMessages {
    private long chars;

    private WhyMessages() {}

    static WhyResponse of(Explanation explanation) {
        WhyMessages messages = new WhyMessages();
        return WhyResponse.newBuilder()
                .setSequence(explanation.sequence())
                .setJournaledMs(explanation.journaled().toEpochMilli())
                .setVersion(explanation.version())
                .setRow(single(explanation.origin(), explanation.row()))
                .setFate(WhyResponse.Fate.valueOf(explanation.fate().name()))
                .setSummary(explanation.summary())
                .addAllSteps(explanation.steps().stream().map(messages::step).toList())
                .addAllReleased(explanation.released())
                .addAllNotes(explanation.notes())
                .build();
    }

    private WhyResponse.Step step(Explanation.Step step) {
        WhyResponse.Step.Builder message = WhyResponse.Step.newBuilder()
                .setName(step.name())
                .setDetail(step.detail())
                .setFate(WhyResponse.Fate.valueOf(step.fate().name()))
                .setReason(step.reason())
                .setSequence(step.sequence());
        Optional.ofNullable(step.values()).ifPresent(values -> message.setValues(single(step.name(), values)));
        for (Explanation.RuleOutcome rule : step.rules()) {
            WhyResponse.Rule.Builder own = message.addRulesBuilder()
                    .setName(rule.name())
                    .setCondition(rule.condition())
                    .setError(rule.error());
            Optional.ofNullable(rule.holds()).ifPresent(own::setHolds);
        }
        step.evidence().forEach(evidence -> message.addEvidence(evidence(evidence)));
        return message.build();
    }

    private WhyResponse.Evidence evidence(Explanation.Evidence evidence) {
        List<Explanation.Cited> all = evidence.rows();
        int first = all.size();
        while (first > 0 && (chars < RowMessages.MAX_CHARS || first == all.size())) {
            chars += all.get(--first).row().toString().length();
        }
        WhyResponse.Evidence.Builder message = WhyResponse.Evidence.newBuilder()
                .setKind(WhyResponse.Evidence.Kind.valueOf(evidence.kind().name()))
                .addAllNames(evidence.names())
                .setCount(evidence.count())
                .setUnlisted(evidence.unlisted() + first)
                .setMissing(evidence.missing());
        for (int i = first; i < all.size(); i++) {
            Explanation.Cited cited = all.get(i);
            List<Field> fields = cited.row().schema().fields();
            if (i == first
                    || !cited.origin().equals(all.get(i - 1).origin())
                    || !cited.row().schema().equals(all.get(i - 1).row().schema())) {
                message.addRowsBuilder().setOrigin(cited.origin()).addAllColumns(RowMessages.columns(fields));
            }
            var row = RowMessages.row(cited.row(), fields).toBuilder();
            if (!cited.variable().isEmpty()) {
                row.setVariable(cited.variable());
            }
            message.getRowsBuilder(message.getRowsCount() - 1)
                    .addRows(cited.sequence() == 0 ? row : row.setSequence(cited.sequence()));
        }
        return message.build();
    }

    private static RowSet single(String origin, Row row) {
        List<Field> fields = row.schema().fields();
        return RowSet.newBuilder()
                .setOrigin(origin)
                .addAllColumns(RowMessages.columns(fields))
                .addRows(RowMessages.row(row, fields))
                .build();
    }
}
