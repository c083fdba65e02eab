package io.millrace.engine.internal.durable;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.JournalException;
import io.millrace.engine.internal.flow.Barrier;
import io.millrace.engine.internal.flow.Failures;
import io.millrace.engine.internal.flow.Holding;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.RestoringJournal;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.engine.internal.flow.Tally;
import io.millrace.engine.internal.flow.Threads;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.journal.internal.FailureMark;
import io.millrace.journal.internal.FolderLock;
import io.millrace.journal.internal.LogOptions;
import io.millrace.journal.internal.LogReader;
import io.millrace.journal.internal.LogWriter;
import io.millrace.journal.internal.Retention;
import io.millrace.state.internal.StateLimitException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One job's hold on its journal, from its recovery to its last checkpoint. */
public final class JobJournal implements RestoringJournal {
    private final JournalSettings settings;
    private final FolderLock lock;
    private final Recovery recovery;
    private final boolean[] hadEnded;
    private final List<Closeable> readers = new ArrayList<>();
    private @Nullable Running running;
    private boolean closed;

    private @Nullable Checkpointer checkpointer;

    private record Running(
            JobParts parts,
            Sequencer sequencer,
            Requests requests,
            Version version,
            Retention retention,
            LogWriter log,
            Recorder recorder) {}

    private JobJournal(Plan plan, JournalSettings settings, FolderLock lock) throws IOException {
        this.settings = settings;
        this.lock = lock;
        this.recovery = new Recovery(lock.folder(), plan, settings.mends());
        this.hadEnded = new boolean[plan.inputs().size()];
        for (int input = 0; input < hadEnded.length; input++) {
            hadEnded[input] = recovery.feeds.hasEnded(input);
        }
    }

    /** Takes the folder, and checks it against the plan. It changes no file of an existing journal. */
    public static RestoringJournal open(Plan plan) {
        JournalSettings settings = Objects.requireNonNull(plan.settings().journal());
        return Problems.wording(() -> {
            FolderLock lock = FolderLock.take(settings.folder());
            try {
                return new JobJournal(plan, settings, lock);
            } catch (IOException | RuntimeException | Error e) {
                try (lock) {
                    throw e;
                }
            }
        });
    }

    @Override
    public void restore(JobParts parts, Sequencer sequencer, Requests requests) {
        try (recovery) {
            recovery.feeds.resumeSources(parts.plan().settings().maxRowBytes());
            Version version = recovery.restore(parts, sequencer);
            JournalSettings.Keeping keeping = settings.keeping();
            Retention retention = new Retention(keeping.checkpoints(), keeping.ageNs(), keeping.bytes());
            LogOptions options = new LogOptions(
                    settings.forcesEachFrame(),
                    retention.segmentBytes(),
                    retention.segmentNs(),
                    keeping.reserveBytes(),
                    (name, work) -> Threads.helper("millrace-" + parts.plan().name() + "-" + name, work));
            LogWriter log = LogWriter.open(lock.folder(), options, recovery.from(), recovery.end);
            running = new Running(
                    parts,
                    sequencer,
                    requests,
                    version,
                    retention,
                    log,
                    new Recorder(log, parts, sequencer, recovery.own, recovery.history, recovery.feeds));
            prepareOutputs(parts, recovery.history.with(version));
        } catch (IOException e) {
            throw Problems.of(e);
        } catch (StateLimitException e) {
            throw new JournalException(String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public void recover() {
        Running job = running();
        History history = Problems.wording(() -> record(job));
        Archive archive = new Archive(history, job.retention, recovery.damaged, recovery.positions());
        checkpointer = new Checkpointer(
                job.parts,
                job.requests,
                job.log,
                recovery.feeds,
                archive,
                recovery.from().sequence(),
                settings.periodNs());
        Player player = new Player(job.sequencer, job.parts.clock(), recovery.own, history, false);
        try (EntryCursor entry = tail(history)) {
            while (entry.next()) {
                job.parts.lifecycle().throwIfFailed();
                player.play(entry);
            }
        } catch (IOException e) {
            throw Problems.of(e);
        }
        job.parts.clock().enterFrame(recovery.end.timeNs());
        job.sequencer.journalTo(job.recorder);
    }

    @Override
    public void awaitRecovery() {
        if (checkpointer != null) {
            checkpointer.start(recovery.hasTail());
        }
    }

    @Override
    public void finish() {
        Objects.requireNonNull(checkpointer).finish(running().sequencer);
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        Running job = running;
        try (lock;
                recovery;
                LogWriter log = job == null ? null : job.log) {
            if (checkpointer != null) {
                checkpointer.close();
            }
            for (Closeable reader : readers) {
                reader.close();
            }
            long failedAt = job == null
                    ? 0
                    : job.parts
                            .lifecycle()
                            .failure()
                            .map(JobFailedException::sequence)
                            .orElse(0L);
            if (failedAt > 0 && failedAt <= acceptedSequence()) {
                FailureMark.write(lock.folder(), failedAt);
            }
        } catch (IOException | UncheckedIOException e) {
            if (job != null) {
                job.parts.lifecycle().fail("journal", 0, e);
            }
        }
    }

    @Override
    public long checkpoint() throws InterruptedException {
        return Objects.requireNonNull(checkpointer).takeNow();
    }

    @Override
    public long acceptedSequence() {
        return running().log.lastSequence();
    }

    @Override
    public void force() throws IOException {
        running().log.forceIfBehind();
    }

    @Override
    public String nameFor(String step) {
        return "millrace-" + URLEncoder.encode(step, StandardCharsets.UTF_8) + "-"
                + HexFormat.of().toHexDigits(lock.folder().id());
    }

    @Override
    public OptionalLong lastPosition(int input) {
        return recovery.feeds.lastPosition(input);
    }

    @Override
    public boolean hadEnded(int input) {
        return hadEnded[input];
    }

    private Running running() {
        return Objects.requireNonNull(running);
    }

    /** Only a start whose sinks have all opened counts, and it is on disk before any of them gets a row. */
    private History record(Running job) throws IOException {
        Map<String, byte[]> saved = recovery.positions();
        Map<String, byte[]> moved = new HashMap<>();
        List<Barrier.Position> openings = job.parts.holdings().stream()
                .flatMap(holding -> holding.outlets.stream())
                .flatMap(outlet -> outlet.opening().stream())
                .filter(opening -> opening.bytes().length > 0)
                .toList();
        for (Barrier.Position opening : openings) {
            if (!Arrays.equals(opening.bytes(), saved.get(opening.name()))) {
                Archive.force(opening);
                moved.put(opening.name(), opening.bytes());
            }
        }
        warnOfGaps(job.parts, openings, moved.keySet());
        Version version = job.version.with(new Version.Openings(recovery.from().sequence(), moved));
        if (!version.saysAnything() && !recovery.history.endsInEarlierRelease()) {
            return recovery.history;
        }
        version.write(lock.folder());
        return recovery.history.with(version);
    }

    private void warnOfGaps(JobParts parts, List<Barrier.Position> openings, Set<String> moved) {
        long sequence = recovery.from().sequence();
        for (String sink : sequence == 0 ? Set.<String>of() : moved) {
            Problems.warn("'" + sink + "' has another output than before, which gets the rows from after sequence "
                    + sequence + " on. After a crash, the old one may end with some of those too");
        }
        Set<String> left = new TreeSet<>(recovery.positions().keySet());
        recovery.history.versions().stream()
                .flatMap(version -> version.pipeline().sinks().stream())
                .map(Description.Port::name)
                .filter(name -> !parts.tallies().containsKey(name))
                .forEach(left::remove);
        openings.forEach(opening -> left.remove(opening.name()));
        left.forEach(sink -> Problems.warn("'" + sink
                + "' wrote to an output that this start lacks, so that will miss the rows from after sequence "
                + sequence + " on"));
    }

    private EntryCursor tail(History history) throws IOException {
        return new EntryCursor(
                history,
                new LogReader(lock.folder(), recovery.from(), recovery.end.sequence()),
                recovery.end.sequence());
    }

    private void prepareOutputs(JobParts parts, History history) throws IOException {
        Manifest saved = recovery.saved();
        Map<String, byte[]> positions = recovery.positions();
        byte[] unknown = recovery.end.sequence() == 0 ? null : new byte[0];
        for (Holding holding : parts.holdings()) {
            holding.rehearse();
            holding.outlets.forEach(outlet -> outlet.resume(
                    saved.rowsOf(outlet.name()),
                    positions.getOrDefault(outlet.name(), unknown),
                    recovery.end.sequence()));
        }
        for (Tally tally : recovery.hasTail() ? parts.tallies().values() : List.<Tally>of()) {
            if (tally.sink().takesResults()) {
                DigestCheck check = new DigestCheck(
                        history,
                        tail(history),
                        tally,
                        recovery.end.sequence(),
                        (parting, isOfEarlierRelease) -> Failures.of(
                                tally.sink().name(),
                                tally.sequence(),
                                null,
                                Problems.refusal("in recovery, " + parting
                                        + (isOfEarlierRelease
                                                ? ". To go on, accept"
                                                : ". Something that the pipeline uses has changed, or it reads a clock or the like: put it back, or accept")
                                        + " new outputs with --recompute-tail (JournalOptions.recomputeTail)")));
                readers.add(check);
                tally.checkWith(check);
            }
        }
    }
}
