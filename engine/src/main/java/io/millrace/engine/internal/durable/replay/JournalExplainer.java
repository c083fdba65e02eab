package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.Explainer;
import io.millrace.engine.Explanation;
import io.millrace.engine.Explanation.Fate;
import io.millrace.engine.Replay;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.restore.MaskedJournal;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.explain.FateSummary;
import io.millrace.engine.internal.explain.Inquiry;
import io.millrace.engine.internal.explain.Journey;
import io.millrace.engine.internal.explain.OutputFinder;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.trace.Origin;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.StateBudget;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.row.MaskKey;
import io.millrace.row.Row;
import io.millrace.row.internal.RowText;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An {@link Explainer}'s work on one question. A first pass follows the row, and further ones look for the rows that its steps cite. One thread owns it. */
public final class JournalExplainer {
    private static final int MAX_NAMED_ROWS = 10;

    private final VersionHistory history;
    private final LogSnapshot log;
    private final TracedReplay replay;
    private final int listedRows;
    private final Replay.Progress progress;
    private final Set<String> notes = new LinkedHashSet<>();

    private record Followed(Journey journey, boolean isHeld, Inquiry inquiry) {}

    private JournalExplainer(
            VersionHistory history, LogSnapshot log, TracedReplay replay, int listedRows, Replay.Progress progress) {
        this.history = history;
        this.log = log;
        this.replay = replay;
        this.listedRows = listedRows;
        this.progress = progress;
    }

    public static JournalExplainer open(
            Path path, List<Plan> recorded, int listedRows, StateBudget budget, Replay.Progress progress)
            throws IOException {
        JournalFolder folder = JournalFolder.open(path);
        // The log first: a version that is recorded meanwhile then has no entry in it.
        LogSnapshot log = LogSnapshot.of(folder);
        VersionHistory history = VersionHistory.read(folder);
        recorded.forEach(plan -> MaskedJournal.requireKeyFits(history, plan));
        return new JournalExplainer(
                history, log, new TracedReplay(history, log, recorded, budget, progress), listedRows, progress);
    }

    public Explanation row(long sequence) throws IOException {
        RecordedEntry entry = entry(sequence);
        Followed followed = follow(Origin.Id.ofRow(sequence), true);
        List<Long> released = followed.journey.released();
        Set<String> firing = followed.journey.firingSteps();
        if (entry.isRecord()) {
            if (!firing.isEmpty()) {
                notes.add("Outputs of " + quoted(firing)
                        + " also have this sequence. Each is a result of many rows: ask for it by its id.");
            }
            return explain(entry, followed, released);
        }
        if (released.size() == 1 && firing.isEmpty() && !followed.journey.releasesUnknown()) {
            notes.add("Sequence " + sequence + " is " + entry.description() + ", which released this row.");
            return explain(Origin.Id.ofRow(released.get(0)));
        }
        String rows =
                released.stream().limit(MAX_NAMED_ROWS).map(String::valueOf).collect(Collectors.joining(", "));
        throw JournalErrors.refusal("sequence " + sequence + " is " + entry.description() + ", and not a row"
                + (released.isEmpty()
                        ? firing.isEmpty()
                                ? ": give a row's sequence"
                                : ". It gave outputs of " + quoted(firing) + ": give the id of one too"
                        : ". It released the rows of sequences " + rows
                                + (released.size() > MAX_NAMED_ROWS ? " and more" : "")
                                + ": give one of those, or an output's id too"));
    }

    /** An id that held a masked value was stored as a token, which one of {@code keys} may make again. */
    public Explanation request(String id, Supplier<Stream<MaskKey>> keys) throws IOException {
        List<Long> rows = RecordedEntry.ofRequest(history, log, id, progress);
        Optional<String> keyCheck = history.maskKeyCheck();
        if (rows.isEmpty() && keyCheck.isPresent()) {
            MaskKey key = keys.get()
                    .filter(each -> each.checkValue().equals(keyCheck.get()))
                    .findFirst()
                    .orElseThrow(() ->
                            JournalErrors.refusal("no check in " + log.folder().path()
                                    + " has that request id in clear, and one that holds a masked value is stored as a token: set "
                                    + MaskKey.VARIABLE + " to the job's key"));
            byte[] utf8 = id.getBytes(StandardCharsets.UTF_8);
            String token = new String(key.newTokenizer().hashExactly(utf8, 0, utf8.length), StandardCharsets.US_ASCII);
            rows = RecordedEntry.ofRequest(history, log, token, progress);
        }
        if (rows.isEmpty()) {
            throw JournalErrors.refusal("no check in " + log.folder().path() + " had "
                    + (keyCheck.isPresent() ? "that request id" : "the request id '" + RowText.printable(id) + "'")
                    + (log.firstSequence() > 1
                            ? ", from sequence " + log.firstSequence()
                                    + " on. Retention has removed the entries before that"
                            : ""));
        }
        if (rows.size() > 1) {
            notes.add("This is the last of " + rows.size()
                    + " rows with this request id. The one before it has sequence " + rows.get(rows.size() - 2) + ".");
        }
        return row(rows.get(rows.size() - 1));
    }

    public Explanation output(@Nullable String sink, long sequence, long id) throws IOException {
        return behind(
                sequence,
                () -> OutputFinder.ofOutput(sink, sequence, id),
                "no output" + (sink == null ? "" : " of '" + sink + "'") + " has the id " + id + " and the sequence "
                        + sequence + ": give both as a replay shows them");
    }

    public Explanation result(String step, long sequence, Predicate<Row> isWanted, int skipped) throws IOException {
        return behind(
                sequence,
                () -> OutputFinder.ofResult(step, sequence, isWanted, skipped),
                "'" + step + "' gave no such row at sequence " + sequence + " of this journal");
    }

    private Explanation behind(long sequence, Supplier<OutputFinder> finders, String ifNone) throws IOException {
        entry(sequence);
        for (TracedReplay.Start start : replay.startsBefore(sequence)) {
            OutputFinder finder = finders.get();
            Map<String, Origin> found = replay.play(start, sequence, finder.tracer(), () -> true, finder::found);
            if (found.isEmpty()) {
                throw JournalErrors.refusal(ifNone);
            }
            if (found.values().stream().allMatch(Origin::isKnown)) {
                List<Origin.Id> ids =
                        found.values().stream().map(Origin::id).distinct().toList();
                if (ids.size() > 1) {
                    throw JournalErrors.refusal(quoted(found.keySet()) + " each have such an output: name the sink");
                }
                return explain(ids.get(0));
            }
        }
        throw JournalErrors.refusal(
                "that output's row had waited since before sequence " + sequence + ". " + whyMissing(sequence));
    }

    private RecordedEntry entry(long sequence) throws IOException {
        RecordedEntry entry = RecordedEntry.read(history, log, sequence);
        VersionHistory.Span span = replay.spanOf(sequence);
        if (!replay.choosePlan(span)) {
            notes.add("The pipeline's code differs from that of version "
                    + span.version().number() + ", which took this row, so the job may have computed other values.");
        }
        if (history.isCorrected(span)) {
            notes.add(
                    "A later rebuild has skipped a row of this version. These values leave it out, and may differ from those that the job gave.");
        }
        return entry;
    }

    /** Where retention has cut the journal, all rows behind a value are looked for, so that it can say how many are gone. */
    private Followed follow(Origin.Id id, boolean namesReleased) throws IOException {
        Followed followed = null;
        for (TracedReplay.Start start : replay.startsBefore(id.sequence())) {
            Journey journey = new Journey(id, log.firstSequence() == 1 ? listedRows : Explainer.MAX_ROWS);
            followed = replay.play(
                    start,
                    id.sequence(),
                    journey.tracer(),
                    journey::isOver,
                    () -> new Followed(journey, journey.isHeldByInput(), journey.close()));
            if (!namesReleased || !journey.releasesUnknown()) {
                break;
            }
        }
        return Objects.requireNonNull(followed);
    }

    private Explanation explain(Origin.Id id) throws IOException {
        return explain(entry(id.sequence()), follow(id, false), List.of());
    }

    private Explanation explain(RecordedEntry entry, Followed followed, List<Long> released) throws IOException {
        Journey journey = followed.journey;
        search(entry.sequence(), followed.inquiry);
        boolean hasEntered = journey.origin().isKnown();
        List<Explanation.Step> steps = hasEntered ? journey.steps(listedRows) : List.of(atInput(entry, followed));
        notes.addAll(journey.notes());
        if (followed.inquiry.isOpen()) {
            notes.add("Some earlier rows can't be shown. " + whyMissing(entry.sequence()));
        }
        Explanation.Cited own = hasEntered
                ? journey.origin().cited()
                : new Explanation.Cited(entry.sequence(), entry.input(), Objects.requireNonNull(entry.row()));
        boolean isResult = journey.origin().id().isResult();
        if (isResult
                && steps.stream()
                        .noneMatch(step -> step.name().equals(own.origin())
                                && !step.evidence().isEmpty())) {
            notes.add("This row is a result that '" + own.origin() + "' made of earlier rows, which are not listed.");
        }
        return new Explanation(
                entry.sequence(),
                entry.journaled(),
                replay.spanOf(entry.sequence()).version().number(),
                own.origin(),
                isResult ? null : entry.requestId(),
                own.row(),
                FateSummary.fateOf(steps),
                FateSummary.of(steps, journey.uncounted()),
                steps,
                released,
                List.copyOf(notes));
    }

    private void search(long sequence, Inquiry inquiry) throws IOException {
        for (TracedReplay.Start start :
                inquiry.lastSequence() == 0 ? List.<TracedReplay.Start>of() : replay.startsBefore(sequence)) {
            replay.play(start, inquiry.lastSequence(), inquiry.newPass(), () -> true, () -> inquiry);
            inquiry.conclude();
            if (!inquiry.isOpen()) {
                return;
            }
        }
    }

    /** For a row that reached no step. */
    private static Explanation.Step atInput(RecordedEntry entry, Followed followed) {
        Fate fate = Fate.BAD;
        String reason;
        if (entry.isSkipped()) {
            reason = "it was skipped on request, or read again from a corrected source";
        } else if (entry.kind() == JournalReader.Kind.UNREADABLE) {
            reason = Objects.requireNonNull(entry.row()).get(EntryKind.REASON);
        } else if (followed.journey.badTime().isPresent()) {
            reason = followed.journey.badTime().get();
        } else if (followed.isHeld) {
            fate = Fate.WAITING;
            reason = "its time is far ahead of the others, and no later row has shown whether that is a gap";
        } else {
            fate = Fate.FILTERED;
            reason =
                    "the job had reached its limit of rows, or the row has no time and the query's filters leave it out";
        }
        return new Explanation.Step(entry.input(), "input", fate, reason, entry.sequence(), null, List.of(), List.of());
    }

    private String whyMissing(long sequence) {
        return replay.missingBefore(sequence)
                .map(span -> "Version " + span.version().number() + " took the entries up to sequence " + span.to()
                        + ": give its pipeline too.")
                .orElseGet(() -> log.firstSequence() > 1
                        ? "Retention has removed the entries before sequence " + log.firstSequence() + "."
                        : "No entry fits what the step holds, as when a function reads something other than its rows.");
    }

    private static String quoted(Collection<String> names) {
        return names.stream().map(name -> "'" + name + "'").collect(Collectors.joining(" and "));
    }
}
