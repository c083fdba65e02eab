package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.KeptDigits;
import io.millrace.row.MaskKey;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.internal.TokenShape;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a journal to one mask key, and each of its fields either masked or clear for good. Else its state would silently stop matching new rows. */
public final class MaskedJournal {
    private static final Remedy UNDO = Remedy.of("undo the change");

    private MaskedJournal() {}

    /** Refuses a reader whose key, where it has used one, or whose query's tokens are not the journal's. */
    public static void requireKeyFits(VersionHistory history, Plan plan) {
        otherKey(history, plan.maskKey().known()).ifPresent(refusal -> {
            throw new JournalException(refusal, null);
        });
        history.maskKeyCheck().ifPresent(plan.maskKey()::checkTokens);
    }

    /** Refuses the look-up of a key that has another's token. */
    public static void requireOwnTokens(VersionHistory history, @Nullable Row key) {
        for (Object value : key == null ? List.of() : key.toMap().values()) {
            if (value instanceof String text
                    && MaskKey.isToken(text)
                    && history.maskKeyCheck()
                            .filter(check -> !TokenShape.shareKey(text, check))
                            .isPresent()) {
                throw JournalErrors.refusal("'" + text + "' is a token of another mask key than that of "
                        + history.folder().path() + ": give the clear value, or a token that this job has written");
            }
        }
    }

    /**
     * Why a pipeline can't go on with this journal.
     *
     * @param successors gives the new input for the name of one of the last version's
     */
    public static Optional<Diagnostic> obstacle(
            VersionHistory history, Plan plan, Function<String, Optional<PipelineDescription.Input>> successors) {
        List<PipelineVersion> versions = history.versions();
        Stream<Diagnostic> changes = versions.stream()
                .flatMap(version -> version.pipeline().inputs().stream().flatMap(old -> {
                    String lastName = history.nameIn(old.name(), version.number(), versions.size())
                            .orElse(old.name());
                    String name = successors
                            .apply(lastName)
                            .map(PipelineDescription.Input::name)
                            .orElse(lastName);
                    return plan.inputs().stream()
                            .filter(input -> input.name().equals(name))
                            .flatMap(input ->
                                    change(history, old.schema(), input, version.number() == versions.size()).stream());
                }));
        return changes.findFirst()
                .or(() -> otherKey(
                        history,
                        plan.maskedField().flatMap(field -> plan.maskKey().find())));
    }

    private static Optional<Diagnostic> otherKey(VersionHistory history, Optional<MaskKey> key) {
        return history.maskKeyCheck()
                .filter(check -> key.isPresent() && !check.equals(key.get().checkValue()))
                .map(check -> Diagnostic.of(
                        Diagnostic.Code.JOURNAL_MISMATCH,
                        "the mask key is not the one that " + history.folder().path()
                                + " was written with, so no value would match its earlier token",
                        Remedy.of("give the earlier key"),
                        JobRemedies.START_OVER));
    }

    private static Optional<Diagnostic> change(
            VersionHistory history, Schema recorded, InputNode input, boolean isLast) {
        Path journal = history.folder().path();
        Remedy replace = Remedy.of(JobRemedies.START_OVER.advice() + " and then delete " + journal);
        for (Field now : input.schema().fields()) {
            String field = "field '" + now.name() + "' of '" + input.name() + "'";
            FieldType old = recorded.find(now.name()).map(Field::type).orElse(null);
            if (old != null && now.type().isMasked() && !old.isMasked()) {
                return refusal(
                        field + " is now masked, but " + journal
                                + " holds its clear values, which no token would match",
                        replace);
            } else if (old != null && old.isMasked() && !now.type().isMasked()) {
                return refusal(
                        field + " is no longer masked, but " + journal
                                + " holds its tokens, which no clear value would match",
                        JobRemedies.START_OVER);
            } else if (old == null && now.type().isMasked() && isLast && mayHoldClear(recorded, input)) {
                return refusal(
                        field + " is the input's first masked one, and " + journal
                                + " may hold its clear values, under another name or in records that couldn't be read",
                        replace);
            }
            for (KeptDigits digits : old == null
                    ? List.<KeptDigits>of()
                    : Stream.concat(old.keptDigits().stream(), now.type().keptDigits().stream())
                            .toList()) {
                boolean isInBoth = recorded.find(digits.field()).isPresent()
                        && input.schema().find(digits.field()).isPresent();
                if (isInBoth
                        && old != null
                        && old.keptDigits().contains(digits)
                                != now.type().keptDigits().contains(digits)) {
                    return refusal(
                            "field '" + digits.field() + "' of '" + input.name()
                                    + "' would hold other digits than those in " + journal,
                            Remedy.of("keep them under a new name"));
                }
            }
        }
        return Optional.empty();
    }

    private static boolean mayHoldClear(Schema recorded, InputNode input) {
        return !recorded.hasMaskedFields()
                && (input.source() != null
                        || recorded.fields().stream()
                                .anyMatch(old -> input.schema().find(old.name()).isEmpty()));
    }

    private static Optional<Diagnostic> refusal(String problem, Remedy way) {
        return Optional.of(Diagnostic.of(Diagnostic.Code.JOURNAL_MISMATCH, problem, way, UNDO));
    }
}
