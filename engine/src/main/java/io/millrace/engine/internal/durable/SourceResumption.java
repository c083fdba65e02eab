package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.engine.Source;
import io.millrace.engine.internal.adapt.RotatingSource.Likeness;
import io.millrace.engine.internal.adapt.StoredSource;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.SequenceRanges;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.plan.TableSteps;
import io.millrace.journal.internal.FailureMark;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Takes a start's sources to where the journal has them, and decides what becomes of one that has changed: a corrected row is read again, an
 * edited table is loaded anew, a rotated file is followed, and any other change is refused. It writes nothing.
 */
final class SourceResumption {
    /** The entries that no longer count, since their sources are read again from there. */
    final SequenceRanges withdrawn;

    /** The channels of the tables that are loaded anew. */
    final List<Integer> reloaded = new ArrayList<>();

    /** The rows that would be repeated, which takes consent. */
    final List<Diagnostic> losses = new ArrayList<>();

    /** For a start that goes ahead. */
    final List<String> warnings = new ArrayList<>();

    private final Plan plan;
    private final List<InputFeed> feeds;
    private final long lastReadNs;

    /** @param difference words for how it has changed */
    private record Found(Likeness likeness, String difference) {
        static final Found SAME = new Found(Likeness.SAME, "");
    }

    private interface Step<T> {
        T run() throws IOException;
    }

    SourceResumption(
            Plan plan,
            List<InputFeed> feeds,
            Map<InputFeed, InputPositions.Unprocessed> unprocessed,
            FailureMark failure,
            long lastReadNs) {
        this.plan = plan;
        this.feeds = feeds;
        this.lastReadNs = lastReadNs;
        Map<InputFeed, Found> found = new LinkedHashMap<>();
        for (InputFeed feed : feeds) {
            if (feed.input.source() != null
                    && (feed.mark.records > 0 || feed.mark.position != EntryKind.NO_POSITION || feed.mark.ended)) {
                found.put(feed, naming(feed, () -> resume(feed)));
            }
        }
        boolean isCorrected = found.entrySet().stream()
                .anyMatch(each -> each.getValue().likeness != Likeness.SAME
                        && (unprocessed.containsKey(each.getKey())
                                || (each.getKey().input.loadsFirst() && !failure.hasLaterOutput())));
        this.withdrawn = isCorrected ? withdraw(unprocessed, found) : SequenceRanges.NONE;
        if (!withdrawn.isEmpty()) {
            noteCorrection(failure);
        }
        found.forEach(this::settle);
    }

    private Found resume(InputFeed feed) throws IOException {
        Source source = Objects.requireNonNull(feed.input.source());
        if (feed.rotating == null ? !source.resumeAfter(feed.mark.position) : !feed.mark.ended) {
            return find(feed, feed.mark);
        }
        if (feed.mark.ended) {
            warnOfEnd(feed, "nothing more is read from it");
        } else if (source.startsOver()) {
            TableSteps.againstStartingOver(plan, feed.input)
                    .ifPresent(reason -> losses.add(
                            Diagnostic.of(Diagnostic.Code.JOURNAL_MISMATCH, reason, JobRemedies.START_OVER)));
            if (feed.input.loadsFirst()) {
                reloaded.add(feeds.indexOf(feed));
            }
        }
        return Found.SAME;
    }

    /** Takes the source from its start to the mark. */
    private Found find(InputFeed feed, ReadMark mark) throws IOException {
        Source source = Objects.requireNonNull(feed.input.source());
        RecordMatcher matcher = new RecordMatcher(feed, mark, plan.settings().maxRowBytes());
        if (feed.rotating != null) {
            Likeness likeness = feed.rotating.resumeAfter(mark.position, matcher, lastReadNs);
            // Other options give the same file other values, so it would pass for a new one.
            boolean isUnsure =
                    mark.first[0] == 0 || (mark.optionsHash != 0 && mark.optionsHash != feed.rotating.optionsHash());
            return new Found(likeness == Likeness.OTHER && isUnsure ? Likeness.CHANGED : likeness, "");
        }
        Optional<String> difference = matcher.difference(source);
        if (difference.isEmpty() && mark.exhausted && !source.isLive() && matcher.hasMore(source)) {
            String added = "what has been added from " + source.describe(source.position()) + " on is not read";
            if (canReload(feed)) {
                return new Found(Likeness.CHANGED, added);
            }
            warnOfEnd(feed, added);
        }
        return difference.map(words -> new Found(Likeness.CHANGED, words)).orElse(Found.SAME);
    }

    /** Every stored file goes back, changed or not, so that their rows are merged as in a run that never failed. */
    private SequenceRanges withdraw(
            Map<InputFeed, InputPositions.Unprocessed> unprocessed, Map<InputFeed, Found> found) {
        LongStream.Builder sequences = LongStream.builder();
        for (InputFeed feed : feeds) {
            InputPositions.Unprocessed rest = unprocessed.get(feed);
            Found atEnd = found.get(feed);
            if (rest != null && atEnd != null && naming(feed, () -> goBack(feed, rest.before(), atEnd, found))) {
                feed.mark = rest.before();
                rest.sequences().forEachOrderedLong(sequences::add);
            }
        }
        return SequenceRanges.of(sequences.build().sorted());
    }

    private boolean goBack(InputFeed feed, ReadMark before, Found atEnd, Map<InputFeed, Found> found)
            throws IOException {
        if (canRewind(feed)) {
            found.put(feed, find(rewound(feed), before));
            return true;
        }
        // The rows of a file that is gone are in the journal alone.
        if (feed.rotating == null
                || atEnd.likeness == Likeness.SAME
                || (atEnd.likeness == Likeness.OTHER && before.records == 0)) {
            return false;
        }
        boolean isThere = find(feed, before).likeness == Likeness.SAME;
        found.put(feed, isThere ? Found.SAME : find(feed, feed.mark));
        return isThere;
    }

    private void noteCorrection(FailureMark failure) {
        warnings.add("the input has changed since the row of sequence " + failure.row()
                + " failed the job, so it is read again from there");
        if (failure.hasLaterOutput()) {
            losses.add(Diagnostic.of(
                    Diagnostic.Code.JOURNAL_MISMATCH,
                    "reading the corrected input again from sequence " + failure.row()
                            + " on would repeat results that have gone to a sink which can't take them back",
                    JobRemedies.SKIP.advise(
                            "undo the correction and go past the row with", Long.toString(failure.row()))));
        }
    }

    private void settle(InputFeed feed, Found found) {
        if (found.likeness == Likeness.SAME) {
            return;
        }
        String name = feed.input.name();
        String place = Objects.requireNonNull(feed.input.source()).describe(feed.mark.position);
        if (found.likeness == Likeness.OTHER) {
            warnings.add(
                    "the file that '" + name + "' had read up to " + place
                            + " is no longer in its folder, so any rows that it got after that are not read. The next file is read from its start");
        } else if (feed.rotating != null) {
            losses.add(Diagnostic.of(
                    Diagnostic.Code.JOURNAL_MISMATCH,
                    "the file of '" + name + "' has changed in the part that the journal has read, up to " + place
                            + ", and reading it from its start would repeat rows",
                    Remedy.of("put it back as it was"),
                    Remedy.of("read it with the same options")));
        } else if (!canReload(feed)) {
            throw changed(feed, found.difference);
        } else if (feeds.stream().allMatch(other -> other.mark.ended)) {
            warnings.add("the table '" + name
                    + "' has changed, but every input has ended, so the results stay as they are: for new ones, "
                    + JobRemedies.START_OVER.advice());
        } else {
            naming(feed, () -> rewound(feed));
            reloaded.add(feeds.indexOf(feed));
            warnings.add("the table '" + name + "' has changed, and is loaded anew for the rows from here on");
        }
    }

    private static InputFeed rewound(InputFeed feed) throws IOException {
        ((StoredSource) Objects.requireNonNull(feed.input.source())).rewind();
        return feed;
    }

    private JournalException changed(InputFeed feed, String difference) {
        Optional<Node> obstacle =
                feed.input.loadsFirst() ? TableSteps.of(plan, feed.input).obstacle() : Optional.empty();
        return JournalErrors.of(new IOException("the source of '" + feed.input.name()
                + "' has changed in the part that the journal has read: " + difference
                + obstacle.map(step -> ". It can't be loaded anew, since its rows reach '" + step.name()
                                + "', which only adds to what it has")
                        .orElse("")
                + ". Put it back as it was, read it with the same options, or " + JobRemedies.START_OVER.advice()));
    }

    private boolean canReload(InputFeed feed) {
        return feed.input.loadsFirst()
                && canRewind(feed)
                && TableSteps.of(plan, feed.input).obstacle().isEmpty();
    }

    private static boolean canRewind(InputFeed feed) {
        return feed.input.source() instanceof StoredSource stored && stored.canRewind();
    }

    private void warnOfEnd(InputFeed feed, String consequence) {
        warnings.add("input '" + feed.input.name() + "' ended before this start, so " + consequence
                + ": for new input, " + JobRemedies.START_OVER.advice());
    }

    private static <T> T naming(InputFeed feed, Step<T> step) {
        try {
            return step.run();
        } catch (IOException e) {
            throw JobFailures.of(feed.input.name(), 0, null, e);
        }
    }
}
