package org.tailfold.agreement;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Moves expressions into functions of the formula's own, which must change nothing. */
final class UserFunctions {
    /** An array, a scalar, an index or a parameter, as {@link Draft#name} spells them. */
    private static final Pattern NAME = Pattern.compile("\\b(?:[xkbtrcmpi]|at|off)\\d+\\b");

    private final Draft draft;

    UserFunctions(Draft draft) {
        this.draft = draft;
    }

    /** Now and then, a call that means the same. */
    Piece perhapsCalled(Piece body, Scope scope) {
        return draft.oneIn(16) ? call(body, new LinkedHashMap<>(), scope) : body;
    }

    /** A call whose first argument is a whole expression. */
    Piece applied(UnaryOperator<Piece> function, Piece argument, Scope scope) {
        String parameter = draft.name("a");
        Map<String, String> arguments = new LinkedHashMap<>(Map.of(parameter, argument.text()));
        return call(function.apply(argument.named(parameter)), arguments, scope);
    }

    /** Every outer index becomes a parameter, and some other names do. Some parameters keep their arguments' names. */
    private Piece call(Piece body, Map<String, String> arguments, Scope scope) {
        List<String> outer =
                scope.indices().stream().map(index -> index.value.text()).toList();
        String text = body.text();
        for (String name :
                NAME.matcher(text).results().map(MatchResult::group).distinct().toList()) {
            if (outer.contains(name) || (!name.startsWith("i") && draft.oneIn(3))) {
                String parameter = draft.oneIn(3) ? name : draft.name("a");
                arguments.put(parameter, name);
                text = text.replaceAll("\\b" + name + "\\b", parameter);
            }
        }
        if (arguments.isEmpty()) {
            return body;
        }
        String function = draft.name("own");
        draft.statement("let " + function + "(" + String.join(", ", arguments.keySet()) + ") = " + text);
        return body.named(function + "(" + String.join(", ", arguments.values()) + ")");
    }
}
