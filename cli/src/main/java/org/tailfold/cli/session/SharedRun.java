package org.tailfold.cli.session;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.tailfold.Engine;
import org.tailfold.Output;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Run;
import org.tailfold.Tensor;
import org.tailfold.cli.BadArgument;
import org.tailfold.cli.ProgressLine;
import org.tailfold.cli.session.Request.Verb;
import org.tailfold.files.FileException;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.PartialFile;
import org.tailfold.files.format.SavedArray;
import org.tailfold.files.matlab.Mat;

/** A run whose results go to the shared file, with the names, types and shapes that a MAT file would give them. */
record SharedRun(SharedFolder folder, Request request, Program program, Consumer<String> progress) {
    private record Placed(Map<String, Tensor> targets, Reply reply) {}

    Reply on(Engine engine, Map<String, ?> inputs) {
        try {
            if (program.finds().isEmpty()) {
                Placed placed = place(engine.describe(program, inputs));
                compute(engine, inputs, placed.targets).close();
                return placed.reply;
            }
            // To describe a find may run it, so the results are placed afterwards.
            if (request.verb() == Verb.RUN) {
                new Mat().checkNames(program.outputs());
            }
            try (Results results = compute(engine, inputs, Map.of())) {
                Placed placed = place(results.outputs());
                placed.targets.forEach((name, target) -> results.get(name).copyTo(target));
                return placed.reply;
            }
        } catch (FormatException badName) {
            throw new BadArgument(String.valueOf(badName.getMessage()), badName);
        }
    }

    /** Makes room for the outputs, and writes their axes. */
    private Placed place(List<Output> outputs) throws FormatException {
        boolean isNamed = request.verb() == Verb.RUN;
        List<SavedArray> arrays = isNamed
                ? Mat.variables(outputs)
                : outputs.stream().map(SavedArray::of).toList();
        List<ArrayEncoding> encodings = arrays.stream()
                .map(array -> SharedFolder.encoding(array.type(), array.shape()))
                .toList();
        List<MemorySegment> memory = folder.outputs(encodings);
        Map<String, Tensor> targets = new HashMap<>();
        for (int number = 0; number < arrays.size(); number++) {
            SavedArray array = arrays.get(number);
            if (array.axis() == null) {
                targets.put(array.name(), SharedFolder.view(encodings.get(number), memory.get(number)));
            } else {
                array.writeIndexValues(memory.get(number));
            }
        }
        String names = isNamed ? arrays.stream().map(SavedArray::name).collect(joining(" ")) : "";
        return new Placed(targets, new Reply(0, names, encodings));
    }

    private Results compute(Engine engine, Map<String, ?> inputs, Map<String, Tensor> targets) {
        try (Run run = request.checkpoint().isEmpty()
                ? engine.start(program, inputs, targets)
                : engine.start(program, inputs, targets, checkpoint())) {
            ProgressLine.await(run, progress);
            return run.results();
        }
    }

    private Path checkpoint() {
        Path path = Path.of(request.checkpoint());
        try {
            PartialFile.requireReplaceable(path, List.of());
            return path;
        } catch (IOException failure) {
            throw FileException.writing(path, failure);
        }
    }
}
