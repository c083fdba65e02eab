package io.millrace.operators.internal.key;

import io.millrace.operators.internal.codegen.MethodCode;
import io.millrace.operators.internal.codegen.MethodCode.Value;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.KeyHash;
import io.millrace.state.internal.map.KeyTable;
import java.util.ArrayList;
import java.util.List;

/**
 * How the keys of some columns lie in a {@link KeyTable}, and the code that finds them there. NULL is a key like any
 * other, and so is NaN; 0.0 and -0.0 are one key. Columns of the same types have the same layout. Immutable.
 *
 * @param fields none if the keys have too many words to fit a slot
 */
public record KeyLayout(List<Column> columns, List<KeyField> fields, int words, int valueBytes) {
    private static final int MAX_SHORT_WORDS = 8;
    private static final int SPILLED_WORDS = 2;

    /** Set in every short key's tag, so that none is 0. */
    private static final int TAKEN = 1;

    /** What a look-up does. */
    private enum Access {
        READ,
        INSERT,
        HIT,
        HIT_WITH_ADDRESS;

        boolean isHit() {
            return this == HIT || this == HIT_WITH_ADDRESS;
        }
    }

    public static KeyLayout of(List<Column> columns, int valueBytes) {
        List<KeyField> fields = new ArrayList<>();
        int words = 0;
        int tagBits = 1;
        for (Column column : columns) {
            KeyField field = new KeyField(column, words, tagBits);
            fields.add(field);
            words += field.words();
            tagBits += field.tagBits();
        }
        return words <= MAX_SHORT_WORDS
                ? new KeyLayout(columns, List.copyOf(fields), words, valueBytes)
                : new KeyLayout(columns, List.of(), SPILLED_WORDS, valueBytes);
    }

    public KeyTable newTable(StateStore store) {
        return new KeyTable(store, words, valueBytes);
    }

    /** The id of the key whose value lies here in {@link Memory}. */
    public int idAt(long value) {
        return Memory.getInt(value - KeyTable.valueOffset(words) + KeyTable.ID);
    }

    /** Writes the key of the value at this address to the first of the target columns, which are NULL so far. */
    public void write(KeyTable table, long valueAddress, FlatRow out, Column[] targets) {
        long slot = table.store().readPointer(valueAddress - KeyTable.valueOffset(words), KeyTable.valueOffset(words));
        if (Memory.getInt(slot) == KeyTable.SPILLED) {
            new SpilledKey(columns).write(table, slot, out, targets);
            return;
        }
        for (int i = 0; i < fields.size(); i++) {
            fields.get(i).write(slot, out, targets[i]);
        }
    }

    /** Implements {@code long method(KeyTable, FlatRow)}: where in {@link Memory} to read the value of the row's key, or 0. */
    public void implementFind(Subclass subclass, String method) {
        subclass.implement(method, code -> lookUp(code, Access.READ));
    }

    /**
     * Like {@link #implementFind}, but the method inserts a missing key with a zeroed value, and its pointer is
     * writable.
     */
    public void implementFindOrInsert(Subclass subclass, String method) {
        subclass.implement(method, code -> lookUp(code, Access.INSERT));
    }

    /**
     * Implements the fast path of {@link #implementFindOrInsert}: little code and no call, so that the JIT inlines it.
     * It finds a short key that is present, and returns 0 for anything else.
     *
     * @param givesAddress whether {@link KeyTable#addressAt} must work after the lookup
     */
    public void implementHit(Subclass subclass, String method, boolean givesAddress) {
        subclass.implement(method, code -> lookUp(code, givesAddress ? Access.HIT_WITH_ADDRESS : Access.HIT));
    }

    /** Implements {@code void method(KeyTable, long value, FlatRow out)}, which is {@link #write} for a place in {@link Memory}. */
    public void implementWrite(Subclass subclass, String method, List<Column> targets) {
        subclass.implement(method, code -> {
            Value slot = code.variable(code.plus(code.argument(1), -KeyTable.valueOffset(words)));
            Value isShort = code.xor(code.callStatic(Memory.class, "getInt", slot), code.number(KeyTable.SPILLED));
            code.when(isShort, () -> {
                for (int i = 0; i < fields.size(); i++) {
                    Value target = code.constant(targets.get(i), Column.class);
                    code.run(code.call(field(code, i), "write", slot, code.argument(2), target));
                }
            });
            Value all = code.constant(targets.toArray(Column[]::new), Column[].class);
            code.unless(
                    isShort,
                    () -> code.run(code.call(spilled(code), "write", code.argument(0), slot, code.argument(2), all)));
        });
    }

    private void lookUp(MethodCode code, Access access) {
        Value row = code.argument(1);
        Runnable whenLong = switch (access) {
            case READ -> () -> code.result(code.call(spilled(code), "find", code.argument(0), row));
            case INSERT -> () -> code.result(code.call(spilled(code), "findOrInsert", code.argument(0), row));
            default -> () -> code.result(code.number(0L));
        };
        if (fields.size() < columns.size()) {
            whenLong.run();
            return;
        }
        Value tag = code.number(TAKEN);
        List<Value> key = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            Value field = field(code, i);
            boolean isQuick = columns.get(i).isVariable() && access.isHit();
            if (isQuick) {
                code.unless(code.call(field, "isQuick", row), whenLong);
            } else if (columns.get(i).isVariable()) {
                code.when(code.call(field, "isTooLong", row), whenLong);
            }
            tag = code.or(tag, code.call(field, isQuick ? "quickTag" : "tag", row));
            for (int word = 0; word < fields.get(i).words(); word++) {
                key.add(code.variable(code.call(field, isQuick ? "quickWord" : "word", row, code.number(word))));
            }
        }
        probe(code, code.variable(tag), key, access);
    }

    private void probe(MethodCode code, Value tag, List<Value> key, Access access) {
        Runnable whenAbsent = () -> code.result(code.number(0L));
        Value table = code.argument(0);
        Value hash = code.variable(hash(code, tag, key));
        Value segment = code.variable(
                switch (access) {
                    case READ -> code.call(table, "segmentToRead", hash);
                    case INSERT -> code.call(table, "segmentToWrite", hash);
                    default -> code.call(table, "cachedSegment", hash, code.number(access == Access.HIT ? 0 : 1));
                });
        code.unless(segment, whenAbsent);
        Value slotBytes = code.number(KeyTable.slotBytes(words, valueBytes));
        Value slot = code.variable(code.call(table, "home", segment, hash, slotBytes));
        Value value = KeyTable.isLarge(valueBytes)
                ? code.call(table, "largeValue", slot, code.number(access == Access.READ ? 0 : 1))
                : code.plus(slot, KeyTable.valueOffset(words));
        Runnable insert = () -> {
            code.assign(slot, code.call(table, "insert", slot, hash, tag));
            for (int i = 0; i < words; i++) {
                code.run(code.callStatic(Memory.class, "putLong", keyWord(code, slot, i), key.get(i)));
            }
            code.result(code.call(table, "newValue", slot));
        };
        code.loop(() -> {
            Value found = code.variable(code.callStatic(Memory.class, "getInt", slot));
            Runnable hit = () -> code.whenEqual(found, tag, () -> code.result(value));
            for (int i = words - 1; i >= 0; i--) {
                Value stored = code.callStatic(Memory.class, "getLong", keyWord(code, slot, i));
                Value wanted = key.get(i);
                Runnable rest = hit;
                hit = () -> code.whenEqual(stored, wanted, rest);
            }
            hit.run();
            code.unless(found, access == Access.INSERT ? insert : whenAbsent);
            code.assign(slot, code.call(table, "nextSlot", segment, slot, slotBytes));
        });
    }

    private static Value hash(MethodCode code, Value tag, List<Value> key) {
        if (key.isEmpty()) {
            return code.number(0L);
        }
        Value seed = code.variable(code.call(code.argument(0), "seed"));
        if (key.size() == 1) {
            return code.callStatic(KeyHash.class, "ofWord", key.get(0), seed);
        }
        Value state = code.callStatic(KeyHash.class, "start", seed);
        for (int i = 0; i < key.size(); i += 2) {
            Value second = i + 1 < key.size() ? key.get(i + 1) : code.number(0L);
            state = code.callStatic(KeyHash.class, "mix", state, key.get(i), second, seed);
        }
        return code.callStatic(KeyHash.class, "finish", state, tag);
    }

    private static Value keyWord(MethodCode code, Value slot, int index) {
        return code.plus(slot, KeyTable.KEY_OFFSET + (long) index * Long.BYTES);
    }

    private Value field(MethodCode code, int index) {
        return code.constant(fields.get(index), KeyField.class);
    }

    private Value spilled(MethodCode code) {
        return code.constant(new SpilledKey(columns), SpilledKey.class);
    }
}
