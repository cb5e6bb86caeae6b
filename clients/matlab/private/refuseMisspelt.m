function refuseMisspelt(unused, missing)
% A misspelt param would quietly take its default. It has the same letters in any case and order, or a long one has one more or less.
    for name = missing(:)'
        for field = unused(:)'
            letters = unique(lower([name{1} field{1}]));
            changes = sum(abs(sum(lower(name{1})' == letters, 1) - sum(lower(field{1})' == letters, 1)));
            if changes <= (numel(name{1}) > 3)
                error('tailfold:input', 'the formula does not use %s, and %s is not given; rename or remove the field', ...
                    field{1}, name{1});
            end
        end
    end
end
