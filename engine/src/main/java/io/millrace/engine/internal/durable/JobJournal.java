package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.flow.Failures;
import io.millrace.engine.internal.flow.Holding;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.Journaling;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.engine.internal.flow.Tally;
import io.millrace.engine.internal.flow.Threads;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.journal.internal.FolderLock;
import io.millrace.journal.internal.LogOptions;
import io.millrace.journal.internal.LogReader;
import io.millrace.journal.internal.LogWriter;
import io.millrace.journal.internal.Retention;
import io.millrace.state.internal.StateLimitException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One job's hold on its journal, from its recovery to its last checkpoint. */
public final class JobJournal implements Journaling {
    private final JournalSettings settings;
    private final FolderLock lock;
    private final Recovery recovery;
    private final boolean[] hadEnded;
    private final List<Closeable> readers = new ArrayList<>();
    private @Nullable Running running;
    private boolean closed;

    private record Running(
            JobParts parts,
            Sequencer sequencer,
            History history,
            LogWriter log,
            Recorder recorder,
            Checkpointer checkpointer) {}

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
    public static Journaling open(Plan plan) {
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
            recovery.feeds.resumeSources();
            History history = recovery.restore(parts, sequencer);
            JournalSettings.Keeping keeping = settings.keeping();
            Retention retention = new Retention(keeping.checkpoints(), keeping.ageNs(), keeping.bytes());
            LogOptions options = new LogOptions(
                    settings.forcesEachFrame(),
                    retention.segmentBytes(),
                    retention.segmentNs(),
                    keeping.reserveBytes(),
                    (name, work) -> Threads.helper("millrace-" + parts.plan().name() + "-" + name, work));
            LogWriter log = LogWriter.open(lock.folder(), options, recovery.from(), recovery.end);
            Archive archive = new Archive(
                    history, retention, recovery.damaged, recovery.saved().positions());
            running = new Running(
                    parts,
                    sequencer,
                    history,
                    log,
                    new Recorder(log, parts, sequencer, recovery.own, recovery.feeds),
                    new Checkpointer(
                            parts,
                            requests,
                            log,
                            recovery.feeds,
                            archive,
                            recovery.from().sequence(),
                            settings.periodNs()));
            if (history.versions().size() > recovery.recordedVersions()) {
                history.version(history.versions().size()).write(lock.folder());
            }
            prepareOutputs(parts, history);
        } catch (IOException e) {
            throw Problems.of(e);
        } catch (StateLimitException e) {
            throw new JournalException(String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public void recover() {
        Running job = running();
        Player player = new Player(job.sequencer, job.parts.clock(), recovery.own, job.history.skips(), false);
        try (EntryCursor entry = tail(job.history)) {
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
        running().checkpointer.start(recovery.hasTail());
    }

    @Override
    public void finish() {
        running().checkpointer.finish(running().sequencer);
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
            if (job != null) {
                job.checkpointer.close();
            }
            for (Closeable reader : readers) {
                reader.close();
            }
        } catch (IOException | UncheckedIOException e) {
            if (job != null) {
                job.parts.lifecycle().fail("journal", 0, e);
            }
        }
    }

    @Override
    public long checkpoint() throws InterruptedException {
        return running().checkpointer.takeNow();
    }

    @Override
    public long acceptedSequence() {
        return running().log.lastSequence();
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

    private EntryCursor tail(History history) throws IOException {
        return new EntryCursor(
                history,
                new LogReader(lock.folder(), recovery.from(), recovery.end.sequence()),
                recovery.end.sequence());
    }

    private void prepareOutputs(JobParts parts, History history) throws IOException {
        Manifest saved = recovery.saved();
        for (Holding holding : parts.holdings()) {
            holding.rehearse();
            holding.outlets.forEach(outlet -> outlet.resume(
                    saved.rowsOf(outlet.name()), saved.positions().get(outlet.name()), recovery.end.sequence()));
        }
        for (Tally tally : recovery.hasTail() ? parts.tallies().values() : List.<Tally>of()) {
            if (tally.sink().takesResults()) {
                DigestCheck check = new DigestCheck(
                        history,
                        tail(history),
                        tally,
                        recovery.end.sequence(),
                        parting -> Failures.of(
                                tally.sink().name(),
                                tally.sequence(),
                                null,
                                Problems.refusal(
                                        "in recovery, " + parting
                                                + ". Something that the pipeline uses has changed, or it reads a clock or the like: put it back, or accept new outputs with --recompute-tail (JournalOptions.recomputeTail)")));
                readers.add(check);
                tally.checkWith(check);
            }
        }
    }
}
