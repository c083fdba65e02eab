package io.millrace.operators.internal.join;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.RowTrimmer;
import io.millrace.operators.internal.RowWidener;
import io.millrace.operators.internal.codegen.MethodCode;
import io.millrace.operators.internal.codegen.MethodCode.Value;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Writes the kept fields of one stream's rows to a store, and reads them back as rows of that stream, in which the others are NULL. A
 * stored row is an ordinary one of the kept fields, whose texts each start at a whole word. Its step's thread owns it.
 */
public abstract class RowPacker {
    /** Up to this much text moves word by word, and is read from the heap, where later steps copy it fastest. */
    private static final int SHORT_TEXT_BYTES = 128;

    private final StateStore store;
    private final Schema stored;
    private final int[] textOffsets;
    private final int[] storedTextOffsets;
    private final FlatRow view;
    private final byte[] text = new byte[SHORT_TEXT_BYTES + FlatRow.SHORT_BYTES];
    private final UnsafeBuffer textBuffer = new UnsafeBuffer(text);
    private final UnaryOperator<FlatRow> widener;

    /** One kept field's place in the stream's rows, and in the stored ones. */
    record Kept(Column own, Column stored) {}

    /** The presence bits of the kept fields that go from one word to another by the same distance. */
    public record Presence(int offset, int storedOffset, int distance, long mask) {
        public void write(FlatRow row, long at) {
            long bits = Long.rotateLeft(row.longAt(offset) & mask, distance);
            Memory.putLong(at + storedOffset, Memory.getLong(at + storedOffset) | bits);
        }

        public void read(long at, FlatRow row) {
            long bits = Long.rotateRight(Memory.getLong(at + storedOffset), distance) & mask;
            row.putWord(offset, row.longAt(offset) | bits);
        }
    }

    record Shape(List<Kept> fields, int fixedBytes, int storedFixedBytes, boolean hasText)
            implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            List<Consumer<MethodCode>> writes = new ArrayList<>();
            List<Consumer<MethodCode>> reads = new ArrayList<>();
            List<Presence> presence = presence();
            IntStream.concat(IntStream.of(0), presence.stream().mapToInt(Presence::storedOffset))
                    .distinct()
                    .forEach(offset -> writes.add(code -> put(code, offset, code.number(0L))));
            presence.stream()
                    .mapToInt(Presence::offset)
                    .distinct()
                    .forEach(offset -> reads.add(code -> set(code, offset, code.number(0L))));
            for (Presence bits : presence) {
                writes.add(code -> code.run(
                        code.call(code.constant(bits, Presence.class), "write", code.argument(0), code.argument(1))));
                reads.add(code -> code.run(
                        code.call(code.constant(bits, Presence.class), "read", code.argument(0), code.argument(1))));
            }
            for (Kept field : fields) {
                for (int at = 0; !field.own.isVariable() && at < field.own.slotBytes(); at += Long.BYTES) {
                    int offset = field.own.offset() + at;
                    int storedOffset = field.stored.offset() + at;
                    writes.add(code ->
                            put(code, storedOffset, code.call(code.argument(0), "longAt", code.number(offset))));
                    reads.add(code -> set(
                            code,
                            offset,
                            code.callStatic(Memory.class, "getLong", code.plus(code.argument(0), storedOffset))));
                }
            }
            subclass.implement("writeFixed", writes);
            subclass.implement("readFixed", reads);
        }

        private List<Presence> presence() {
            Map<List<Integer>, Long> masks = new LinkedHashMap<>();
            for (Kept field : fields) {
                int distance = Math.floorMod(field.stored.index() - field.own.index(), Long.SIZE);
                masks.merge(
                        List.of(field.own.presenceOffset(), field.stored.presenceOffset(), distance),
                        field.own.presenceMask(),
                        Long::sum);
            }
            List<Presence> all = new ArrayList<>();
            masks.forEach((move, mask) -> all.add(new Presence(move.get(0), move.get(1), move.get(2), mask)));
            return all;
        }

        private static void put(MethodCode code, int storedOffset, Value word) {
            code.run(code.callStatic(Memory.class, "putLong", code.plus(code.argument(1), storedOffset), word));
        }

        private static void set(MethodCode code, int offset, Value word) {
            code.run(code.call(code.argument(1), "putWord", code.number(offset), word));
        }
    }

    RowPacker(StateStore store, Schema schema, Schema stored) {
        List<Kept> texts = shape().fields().stream()
                .filter(field -> field.own.isVariable())
                .toList();
        this.store = store;
        this.stored = stored;
        this.textOffsets = texts.stream().mapToInt(field -> field.own.offset()).toArray();
        this.storedTextOffsets =
                texts.stream().mapToInt(field -> field.stored.offset()).toArray();
        this.view = FlatRow.view(schema);
        this.widener = RowWidener.to(schema);
    }

    /** For the fields that a join keeps of its left rows. */
    static RowPacker ofLeft(OperatorContext context, JoinDescriptor pairing) {
        return of(context, pairing.left().schema(), pairing.kept().left());
    }

    /** For the fields that a join keeps of its right rows. */
    static RowPacker ofRight(OperatorContext context, JoinDescriptor pairing) {
        return of(context, pairing.right().schema(), pairing.kept().right());
    }

    /** It declares the stored schema to the context. */
    public static RowPacker of(OperatorContext context, Schema schema, List<String> kept) {
        RowTrimmer trimmer = new RowTrimmer(schema, kept);
        Column[] targets = Column.allOf(trimmer.schema());
        List<Column> sources = trimmer.sources();
        Shape shape = new Shape(
                IntStream.range(0, sources.size())
                        .mapToObj(i -> new Kept(sources.get(i), targets[i]))
                        .toList(),
                Column.fixedBytes(schema),
                Column.fixedBytes(trimmer.schema()),
                sources.stream().anyMatch(Column::isVariable));
        return context.compiler()
                .newInstance(
                        MethodHandles.lookup(),
                        RowPacker.class,
                        shape,
                        context.store(),
                        schema,
                        context.stored(trimmer.schema()));
    }

    abstract Shape shape();

    abstract void writeFixed(FlatRow row, long pointer);

    abstract void readFixed(long pointer, FlatRow row);

    /** The schema of the stored rows. */
    public final Schema stored() {
        return stored;
    }

    /** The bytes that a row takes, which are whole words. */
    @PerStep
    public int length(FlatRow row) {
        int bytes = shape().storedFixedBytes();
        for (int i = 0; shape().hasText() && i < textOffsets.length; i++) {
            bytes += inWholeWords(row.bytesLength(textOffsets[i]));
        }
        return bytes;
    }

    /** Writes a row's {@link #length} bytes to a place that is given both as a {@link Memory} pointer and as an address. */
    @PerStep
    public void write(FlatRow row, long pointer, long address) {
        writeFixed(row, pointer);
        int end = shape().storedFixedBytes();
        for (int i = 0; shape().hasText() && i < textOffsets.length; i++) {
            long slot = row.longAt(textOffsets[i]);
            int bytes = (int) (slot >>> Integer.SIZE);
            int start = row.bytesStart(textOffsets[i]);
            Memory.putLong(pointer + storedTextOffsets[i], slot == 0 ? 0 : (long) bytes << Integer.SIZE | end);
            if (bytes > SHORT_TEXT_BYTES) {
                store.write(address).putBytes(StateStore.offset(address) + end, row.buffer(), start, bytes);
            } else {
                for (int at = 0; at < bytes; at += Long.BYTES) {
                    Memory.putLong(pointer + end + at, row.wordAt((long) start + at));
                }
            }
            end += inWholeWords(bytes);
        }
    }

    /** The row at a place, valid until the next call or until the store changes there. */
    @PerStep
    public FlatRow read(long pointer, long address, int length) {
        readFixed(pointer, view);
        if (!shape().hasText()) {
            return view;
        }
        int shift = shape().fixedBytes() - shape().storedFixedBytes();
        for (int i = 0; i < textOffsets.length; i++) {
            long slot = Memory.getLong(pointer + storedTextOffsets[i]);
            view.putWord(textOffsets[i], slot == 0 ? 0 : slot + shift);
        }
        int textBytes = length - shape().storedFixedBytes();
        if (textBytes > SHORT_TEXT_BYTES) {
            view.point(store.read(address).bytes(), StateStore.offset(address) - shift, length + shift);
            return view;
        }
        for (int at = 0; at < textBytes; at += Long.BYTES) {
            Memory.putLong(text, at, Memory.getLong(pointer + shape().storedFixedBytes() + at));
        }
        view.point(textBuffer, -shape().fixedBytes(), length + shift);
        return view;
    }

    /** The row at an address as the logical form has it, in a view of its own. */
    public final FlatRow logical(long address, int length) {
        return RowCells.read(store, address, length, FlatRow.view(stored));
    }

    /** A row of the logical form, which may have been stored with other fields, as one of the stream's. It is valid until the next call. */
    public final FlatRow restored(FlatRow logical) {
        return widener.apply(logical);
    }

    private static int inWholeWords(int bytes) {
        return (bytes + Long.BYTES - 1) & -Long.BYTES;
    }
}
