package io.millrace.engine.internal.durable.format;

import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.journal.internal.DamageException;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.SealedReader;
import io.millrace.journal.internal.SealedWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What a start recorded, because it differed from the one before.
 *
 * @param firstSequence the first entry that was journaled under it
 * @param takesOverAt the first entry whose outputs are its pipeline's; 0 if the last one's go on
 * @param base the checkpoint that it took over from, unless that was from the journal's start
 * @param dropped the steps whose state it let go
 * @param withdrawn the entries that no longer count, since it reads their corrected sources again
 * @param isOfEarlierRelease whether its entries' outputs were computed by rules that may have been corrected since
 */
public record PipelineVersion(
        int number,
        long timeNs,
        long firstSequence,
        long takesOverAt,
        JournalFolder.@Nullable CheckpointName base,
        Set<String> dropped,
        List<Long> skips,
        PipelineDescription pipeline,
        Lineage lineage,
        Openings openings,
        boolean isOfEarlierRelease,
        SequenceRanges withdrawn) {
    private static final String SECTION = "version";
    private static final String OPENINGS = "openings";
    private static final String WITHDRAWN = "withdrawn";

    /** Where the sinks stood that did not go on from the positions of the checkpoint at this sequence, such as a new file. */
    public record Openings(long sequence, Map<String, byte[]> positions) {
        public static final Openings NONE = new Openings(0, Map.of());
    }

    public PipelineVersion with(Openings newOpenings) {
        return new PipelineVersion(
                number,
                timeNs,
                firstSequence,
                takesOverAt,
                base,
                dropped,
                skips,
                pipeline,
                lineage,
                newOpenings,
                isOfEarlierRelease,
                withdrawn);
    }

    public PipelineVersion withdrawing(SequenceRanges entries) {
        return new PipelineVersion(
                number,
                timeNs,
                firstSequence,
                takesOverAt,
                base,
                dropped,
                skips,
                pipeline,
                lineage,
                openings,
                isOfEarlierRelease,
                entries);
    }

    /** The same change at another place in the journal. */
    public PipelineVersion placed(
            int newNumber, long newFirstSequence, long newTakesOverAt, JournalFolder.@Nullable CheckpointName newBase) {
        return new PipelineVersion(
                newNumber,
                timeNs,
                newFirstSequence,
                newTakesOverAt,
                newBase,
                dropped,
                skips,
                pipeline,
                lineage,
                openings,
                isOfEarlierRelease,
                withdrawn);
    }

    /** Whether an update has switched to it, and has yet to write the checkpoint there. Its base is then the one that its state was built from. */
    public boolean lacksOwnBase() {
        return takesOverAt > (base == null ? 0 : base.sequence()) + 1;
    }

    /** Whether a start has anything to record. */
    public boolean saysAnything() {
        return takesOverAt > 0 || !skips.isEmpty() || !withdrawn.isEmpty() || !openings.positions.isEmpty();
    }

    static PipelineVersion read(JournalFolder folder, int number) throws IOException {
        try (SealedReader file = folder.readVersion(number)) {
            MetadataDecoder in = new MetadataDecoder(file.read(SECTION));
            MetadataDecoder opened = file.has(OPENINGS) ? new MetadataDecoder(file.read(OPENINGS)) : null;
            MetadataDecoder ranges = file.has(WITHDRAWN) ? new MetadataDecoder(file.read(WITHDRAWN)) : null;
            Lineage lineage = file.has(Lineage.SECTION)
                    ? Lineage.read(new MetadataDecoder(file.read(Lineage.SECTION)))
                    : Lineage.NONE;
            long takesOverAt = in.number();
            JournalFolder.CheckpointName base = new JournalFolder.CheckpointName(in.number(), in.count());
            return new PipelineVersion(
                    number,
                    file.place().timeNs(),
                    file.place().sequence() + 1,
                    takesOverAt,
                    base.version() == 0 ? null : base,
                    Set.copyOf(in.list(in::text)),
                    in.list(in::number),
                    PipelineCodec.read(in),
                    lineage,
                    opened == null ? Openings.NONE : new Openings(opened.number(), opened.map(opened::bytes)),
                    file.isOfEarlierFormat(),
                    ranges == null ? SequenceRanges.NONE : new SequenceRanges(ranges.list(ranges::number)));
        } catch (DamageException e) {
            throw new DamageException(
                    e.getMessage() + ", and the entries can't be read without it: restore it from a copy");
        }
    }

    /** From here on, the digests and checkpoints of earlier versions no longer hold. */
    long voidsFrom() {
        return LongStream.concat(
                        LongStream.of(takesOverAt == 0 ? Long.MAX_VALUE : takesOverAt, withdrawn.first()),
                        skips.stream().mapToLong(Long::longValue))
                .min()
                .orElseThrow();
    }

    public void write(JournalFolder folder) throws IOException {
        MetadataEncoder out = new MetadataEncoder();
        out.number(takesOverAt)
                .number(base == null ? 0 : base.sequence())
                .count(base == null ? 0 : base.version())
                .list(new TreeSet<>(dropped), out::text)
                .list(skips, out::number);
        PipelineCodec.write(pipeline, out);
        try (SealedWriter file = folder.writeVersion(number, new LogPosition(firstSequence - 1, timeNs, 0, 0))) {
            file.section(SECTION).write(ByteBuffer.wrap(out.toBytes()));
            file.section(Lineage.SECTION).write(ByteBuffer.wrap(lineage.toBytes()));
            if (!openings.positions.isEmpty()) {
                MetadataEncoder opened = new MetadataEncoder();
                file.section(OPENINGS)
                        .write(ByteBuffer.wrap(opened.number(openings.sequence)
                                .map(openings.positions, opened::bytes)
                                .toBytes()));
            }
            if (!withdrawn.isEmpty()) {
                MetadataEncoder ranges = new MetadataEncoder();
                file.section(WITHDRAWN)
                        .write(ByteBuffer.wrap(
                                ranges.list(withdrawn.bounds(), ranges::number).toBytes()));
            }
            file.seal();
        }
    }
}
