package io.millrace.bench.guarded;

/** The row that a caller fills. A pipeline uses some of its fields, and one that isn't set is NULL. */
public final class Trade {
    // The first two are also a slot's flags for having seen such a value.
    static final int PRICE = 1;
    static final int SIZE = 2;
    static final int TIME = 4;
    static final int ID = 8;
    static final int SYMBOL = 16;
    static final int ACCOUNT = 32;
    static final int BAD = 64;

    /** The greatest unscaled DECIMAL of 18 digits. */
    private static final long MAX_PRICE = 999_999_999_999_999_999L;

    final GuardedText symbol = new GuardedText();
    final GuardedText account = new GuardedText();
    int present;
    long timeNs;
    long id;
    long price;
    long size;

    public Trade timeNs(long value) {
        timeNs = value;
        return with(TIME);
    }

    public Trade id(long value) {
        id = value;
        return with(ID);
    }

    public Trade symbol(String value) {
        return with(symbol.set(value) ? SYMBOL : BAD);
    }

    public Trade account(String value) {
        return with(account.set(value) ? ACCOUNT : BAD);
    }

    public Trade price(long unscaled) {
        price = unscaled;
        return with(unscaled >= -MAX_PRICE && unscaled <= MAX_PRICE ? PRICE : BAD);
    }

    public Trade size(long value) {
        size = value;
        return with(SIZE);
    }

    boolean has(int field) {
        return (present & field) != 0;
    }

    boolean isGoodAndTimed() {
        return (present & (BAD | TIME)) == TIME;
    }

    private Trade with(int field) {
        present |= field;
        return this;
    }

    Trade copy() {
        Trade copy = new Trade();
        copy.symbol.copy(symbol);
        copy.account.copy(account);
        copy.present = present;
        copy.timeNs = timeNs;
        copy.id = id;
        copy.price = price;
        copy.size = size;
        return copy;
    }
}
