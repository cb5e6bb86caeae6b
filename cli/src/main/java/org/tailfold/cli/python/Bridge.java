package org.tailfold.cli.python;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.tailfold.Tensor;
import org.tailfold.cli.VectorModule;

/**
 * The one C function that Python calls. It takes a {@link Request}, and gives null or a {@link Reply}. Python chooses the
 * number of whatever it opens, so that it can close it even if an interrupt swallows the reply.
 */
public final class Bridge {
    /** The last reply to each thread, which copies it at once. */
    private static final ThreadLocal<MemorySegment> REPLY = new ThreadLocal<>();

    private static final long OUT_OF_MEMORY =
            Arena.global().allocateFrom(Reply.OUT_OF_MEMORY).address();

    private final Engines engines = new Engines();
    private final Watchdog watchdog = new Watchdog();
    private final Map<Long, Compiled> formulas = new ConcurrentHashMap<>();
    private final Map<Long, Job> jobs = new ConcurrentHashMap<>();
    private final Map<Long, Tensor> lent = new ConcurrentHashMap<>();

    private Bridge() {}

    /** Gives the function's address. */
    public static long open() throws ReflectiveOperationException {
        VectorModule.load();
        FunctionDescriptor signature = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
        return Linker.nativeLinker()
                .upcallStub(
                        MethodHandles.lookup().bind(new Bridge(), "call", signature.toMethodType()),
                        signature,
                        Arena.global())
                .address();
    }

    /** An exception that left would end the process. */
    @SuppressWarnings("UnusedMethod") // Python calls it.
    private long call(long request) {
        try {
            String reply;
            try {
                reply = answer(new Request(request));
            } catch (InterruptedException | RuntimeException | Error failure) {
                reply = Reply.failure(failure);
            }
            if (reply == null) {
                return 0;
            }
            MemorySegment text = Arena.ofAuto().allocateFrom(reply);
            REPLY.set(text);
            return text.address();
        } catch (Throwable noRoomForTheReply) {
            return OUT_OF_MEMORY;
        }
    }

    private @Nullable String answer(Request request) throws InterruptedException {
        long number = request.number();
        switch (request.operation()) {
            case COMPILE -> {
                Compiled formula = Compiled.of(request.texts(Compiled.FIELDS), engines);
                formulas.put(number, formula);
                return Reply.names(formula.program());
            }
            case RUN_IF_QUICK -> {
                return formula(request).runIfQuick(request, watchdog);
            }
            case REPEAT -> {
                return formula(request).repeat(number, watchdog);
            }
            case DESCRIBE, FORESEE, EXPLAIN, RUN -> {
                Compiled formula = formula(request);
                Arguments arguments = request.arguments();
                Request.Operation operation = request.operation();
                Job job = new Job(arguments, own -> switch (operation) {
                    case DESCRIBE -> formula.describe(arguments);
                    case FORESEE -> formula.foresee(arguments);
                    case EXPLAIN -> formula.explain(arguments);
                    default -> formula.run(own);
                });
                jobs.put(number, job);
                return job.start();
            }
            case AWAIT -> {
                return Objects.requireNonNull(jobs.get(number)).await();
            }
            case DELIVER -> {
                Job job = Objects.requireNonNull(jobs.get(number));
                formula(request).deliver(job, request.arguments());
            }
            case ALLOCATE -> {
                Tensor tensor = formula(request).allocate(request.texts(Compiled.ALLOCATION_FIELDS));
                lent.put(number, tensor);
                return Reply.pointer(tensor.cudaPointer());
            }
            case CLOSE -> close(number);
            case OUTLINE -> {
                return Reply.outline(formula(request).program().outline());
            }
            case PULL_BACK -> {
                // The outputs, and then the inputs.
                List<String> names = List.of(request.texts(-1));
                return Reply.pullback(formula(request)
                        .program()
                        .pullback(names.subList(0, (int) number), names.subList((int) number, names.size())));
            }
        }
        return null;
    }

    private Compiled formula(Request request) {
        return Objects.requireNonNull(formulas.get(request.formula()));
    }

    private void close(long number) throws InterruptedException {
        formulas.remove(number);
        Job job = jobs.remove(number);
        if (job != null) {
            job.close();
        }
        Tensor tensor = lent.remove(number);
        if (tensor != null) {
            tensor.close();
        }
    }
}
