package org.tailfold;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Searcher;
import org.tailfold.compiler.backend.Stopwatch;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.formula.Search;

/**
 * What a device has planned for a checked program.
 *
 * @param searchers by their outputs' names, in the statements' order
 * @param executable empty if every output is a find
 */
record DevicePlan(Map<String, Searcher> searchers, Optional<Executable> executable) {

    Searcher searcher(Search search) {
        return Objects.requireNonNull(searchers.get(search.name()));
    }

    /** The sum of the parts' median seconds. */
    double time(List<Search> searches, List<Executable.Arguments> rotation) {
        double seconds = executable.map(rest -> rest.time(rotation)).orElse(0.0);
        for (Search search : searches) {
            seconds +=
                    Stopwatch.medianSeconds(run -> rehearse(search, rotation.get(run % rotation.size()), Monitor.NONE));
        }
        return seconds;
    }

    /** Does once what {@link #time} repeats. */
    void rehearse(List<Search> searches, Executable.Arguments arguments, Monitor monitor) {
        executable.ifPresent(rest -> rest.run(arguments, monitor));
        searches.forEach(search -> rehearse(search, arguments, monitor));
    }

    private void rehearse(Search search, Executable.Arguments arguments, Monitor monitor) {
        // A search's inputs are the first of the whole formula's.
        List<Storage> inputs =
                arguments.inputs().subList(0, search.formula().inputs().size());
        searcher(search).run(inputs, _ -> {}, Journal.NONE, monitor);
    }

    Executable.Work work() {
        List<Executable.Work> works = new ArrayList<>();
        searchers.values().forEach(searcher -> works.add(searcher.work()));
        executable.ifPresent(rest -> works.add(rest.work()));
        return Executable.Work.total(works);
    }

    List<Plan.Part> parts() {
        List<Plan.Part> parts = new ArrayList<>();
        for (Searcher searcher : searchers.values()) {
            parts.add(new Plan.Part(searcher.explain(), searcher.source(), searcher::passes, searcher.work()));
        }
        executable.ifPresent(
                rest -> parts.add(new Plan.Part(rest.explain(), rest.source(), rest::passes, rest.work())));
        return parts;
    }
}
