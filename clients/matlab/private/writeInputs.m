function [words, bytes] = writeInputs(id, inputs, names)
% Writes over the file's start, since new pages cost more than the copy. Gives the inputs' words in a request.
% Fields that are not among the names are left out.
    [classes, sizes, alignment] = arrayClasses();
    isGiven = isfield(inputs, names);
    if ~all(isGiven) && nnz(isGiven) < numel(fieldnames(inputs))
        refuseMisspelt(setdiff(fieldnames(inputs), names), names(~isGiven));
    end
    names = names(isGiven);
    numbers = numel(names);
    bytes = 0;
    for k = 1:numel(names)
        value = inputs.(names{k});
        kind = class(value);
        parts = {value};
        if issparse(value)
            kind = 'sparse';
        elseif isnumeric(value) && ~isreal(value)
            % MATLAB's complex integers become what a MAT file's are read as.
            if any(strcmp(kind, {'single', 'int8', 'uint8', 'int16', 'uint16'}))
                kind = 'single';
            else
                kind = 'double';
            end
            parts = {cast(real(value), kind), cast(imag(value), kind)};
            kind = ['complex ' kind];
        end
        type = find(strcmp(kind, classes));
        if isempty(type)
            error('tailfold:input', '%s holds %s data; only full arrays of numbers and logicals are read', ...
                names{k}, kind);
        end
        numbers = [numbers, utf8(names{k}), type - 1, ndims(value), size(value)];
        used = numel(value) * sizes(type);
        padding = mod(-used, alignment);
        isWritten = writeValues(id, parts{1}(:)) && (isscalar(parts) || writeValues(id, parts{2}(:)));
        if ~isWritten || fwrite(id, zeros(padding, 1), 'uint8') ~= padding
            error('tailfold:failed', 'cannot write %s: %s', fopen(id), ferror(id));
        end
        bytes = bytes + used + padding;
    end
    words = sprintf(' %d', numbers);
end

function isWritten = writeValues(id, values)
% Octave writes integers ten times as fast as reals. A piece is short enough to stay in the cache.
    piece = 32768;
    count = numel(values);
    isWritten = true;
    for first = 1:piece:count
        part = values(first:min(first + piece - 1, count));
        if islogical(part)
            part = uint8(part);
        elseif isfloat(part)
            part = typecast(part, 'uint32');
        end
        isWritten = isWritten && fwrite(id, part, class(part)) == numel(part);
    end
end
