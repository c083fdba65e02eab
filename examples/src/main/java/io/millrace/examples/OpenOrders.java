package io.millrace.examples;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.MapState;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.row.BooleanField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;

/** Keeps an account's open orders and position in one symbol, for {@link PreTradeLimits}. It books every order, and leaves refusing to a later step. */
final class OpenOrders implements KeyedFunction {
    /** The kind is NEW, FILL or CANCEL. A new order's quantity is negative for a sale, and a fill's is always positive. */
    static final Schema MESSAGE = Schema.builder()
            .timestamp("ts")
            .string("account")
            .string("symbol")
            .string("kind")
            .int64("order")
            .int64("quantity")
            .build();

    static final StringField ACCOUNT = MESSAGE.stringField("account");
    static final StringField SYMBOL = MESSAGE.stringField("symbol");
    static final StringField KIND = MESSAGE.stringField("kind");
    static final LongField ORDER = MESSAGE.longField("order");
    static final LongField QUANTITY = MESSAGE.longField("quantity");

    /** The exposure is how far long or short the account would be if all open orders on the message's side were filled. */
    static final Schema BOOKED = Schema.builder()
            .string("account")
            .string("symbol")
            .bool("is_new")
            .int64("open_orders")
            .int64("exposure")
            .build();

    private static final StringField BOOKED_ACCOUNT = BOOKED.stringField("account");
    private static final StringField BOOKED_SYMBOL = BOOKED.stringField("symbol");
    private static final BooleanField IS_NEW = BOOKED.booleanField("is_new");
    private static final LongField OPEN_ORDERS = BOOKED.longField("open_orders");
    private static final LongField EXPOSURE = BOOKED.longField("exposure");

    private static final Schema ID = Schema.builder().int64("order").build();
    private static final LongField ID_ORDER = ID.longField("order");
    private static final Schema REST = Schema.builder().int64("unfilled").build();
    private static final LongField UNFILLED = REST.longField("unfilled");
    private static final Schema SIDES =
            Schema.builder().int64("if_bought").int64("if_sold").build();
    private static final LongField IF_BOUGHT = SIDES.longField("if_bought");
    private static final LongField IF_SOLD = SIDES.longField("if_sold");

    static final State<MapState> ORDERS = State.map("orders", ID, REST);
    static final State<ValueState> POSITIONS = State.value("positions", SIDES);

    @Override
    public void onRow(Row message, KeyContext key, RowEmitter out) {
        MapState orders = key.state(ORDERS);
        RowWriter positions = key.state(POSITIONS).edit();
        Row id = orders.newKey().set(ID_ORDER, message.get(ORDER));
        Row open = orders.get(id);
        boolean isNew = message.contentEquals(KIND, "NEW");
        if (isNew != (open == null)) {
            throw new IllegalArgumentException("order " + message.get(ORDER) + (isNew ? " is open" : " is not open"));
        }
        long unfilled = open == null ? message.get(QUANTITY) : open.get(UNFILLED);
        boolean buys = unfilled > 0;
        if (isNew) {
            orders.edit(id).set(UNFILLED, unfilled);
            add(positions, buys ? IF_BOUGHT : IF_SOLD, unfilled);
        } else if (message.contentEquals(KIND, "FILL")) {
            if (message.get(QUANTITY) <= 0 || message.get(QUANTITY) > Math.abs(unfilled)) {
                throw new IllegalArgumentException("the fill doesn't fit the " + unfilled + " shares that are open");
            }
            // The order's own side has counted these shares since it was placed.
            long filled = Long.signum(unfilled) * message.get(QUANTITY);
            add(positions, buys ? IF_SOLD : IF_BOUGHT, filled);
            if (filled == unfilled) {
                orders.remove(id);
            } else {
                orders.edit(id).set(UNFILLED, unfilled - filled);
            }
        } else if (message.contentEquals(KIND, "CANCEL")) {
            orders.remove(id);
            add(positions, buys ? IF_BOUGHT : IF_SOLD, -unfilled);
        } else {
            throw new IllegalArgumentException("no message is of the kind " + message.get(KIND));
        }
        out.add()
                .setFrom(BOOKED_ACCOUNT, message, ACCOUNT)
                .setFrom(BOOKED_SYMBOL, message, SYMBOL)
                .set(IS_NEW, isNew)
                .set(OPEN_ORDERS, orders.size())
                .set(EXPOSURE, buys ? positions.getOr(IF_BOUGHT, 0) : Math.negateExact(positions.getOr(IF_SOLD, 0)));
    }

    private static void add(RowWriter positions, LongField side, long shares) {
        positions.set(side, Math.addExact(positions.getOr(side, 0), shares));
    }
}
