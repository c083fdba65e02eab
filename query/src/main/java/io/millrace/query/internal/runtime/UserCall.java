package io.millrace.query.internal.runtime;

import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.Projection;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowBytes;
import io.millrace.row.internal.RowText;

/** Calls a user's scalar function. Generated code fills its row of arguments, and reads its row of one result. */
public final class UserCall extends CallSite {
    private final String name;

    private final FlatRow arguments;
    private final FlatRow nothing;
    private final Projection projection;

    public UserCall(Context context, String name, Schema argumentSchema, Schema resultSchema, RowMapper function) {
        super(context);
        this.name = name;

        this.arguments = FlatRow.allocate(argumentSchema, FlatRow.MAX_BYTES);
        this.nothing = FlatRow.allocate(resultSchema, 0);
        this.projection = new Projection(FlatRow.allocate(resultSchema, FlatRow.MAX_BYTES), function);
    }

    public RowBytes arguments() {
        return arguments;
    }

    public RowBytes call() {
        try {
            FlatRow result = projection.apply(arguments);
            return result == null ? nothing : result;
        } catch (RuntimeException cause) {
            BadRowException failure = new BadRowException("the function " + name + " failed on "
                    + RowText.shorten(arguments.toString(), TextValues.MAX_SHOWN_CHARS) + ": "
                    + (cause instanceof BadRowException ? cause.getMessage() : cause));
            failure.initCause(cause);
            throw failure;
        }
    }
}
