package io.millrace.server.internal.http;

import com.linecorp.armeria.common.HttpResponse;
import com.linecorp.armeria.common.HttpStatus;
import com.linecorp.armeria.common.MediaType;
import com.linecorp.armeria.common.ServerCacheControl;
import com.linecorp.armeria.server.HttpService;
import com.linecorp.armeria.server.file.FileService;
import io.millrace.pipelines.internal.file.PipelineSchema;
import io.millrace.server.internal.access.ConnectionKinds;
import java.io.IOException;
import java.util.Map;

/** The web console's own files, and what its forms are made from. They hold nothing of a user's, so they need no token. */
public final class ConsoleFiles {
    private static final String FOLDER = "/io/millrace/console";

    private ConsoleFiles() {}

    public static boolean areThere() {
        return ConsoleFiles.class.getResource(FOLDER + "/index.html") != null;
    }

    static HttpService service() throws IOException {
        // Every build dates its files alike, so a browser that kept one could not tell that it is old.
        HttpService files = FileService.builder(ConsoleFiles.class.getClassLoader(), FOLDER)
                .cacheControl(ServerCacheControl.DISABLED)
                .build();
        Map<String, String> generated = Map.of(
                "/millrace.schema.json", PipelineSchema.text(), "/connection-kinds.json", ConnectionKinds.describe());
        return (context, request) -> {
            String json = generated.get(context.path());
            if (json != null) {
                return HttpResponse.of(HttpStatus.OK, MediaType.JSON_UTF_8, json);
            }
            if (context.path().startsWith("/millrace.")) {
                return HttpResponse.of(
                        HttpStatus.NOT_FOUND,
                        MediaType.JSON_UTF_8,
                        "{\"code\":12,\"message\":\"the control API has no such method\"}\n");
            }
            return context.path().equals("/") && !areThere()
                    ? HttpResponse.of(
                            "The web console was left out of this build, since Node.js was missing. Install it, and build again. The API works.\n")
                    : files.serve(context, request);
        };
    }
}
