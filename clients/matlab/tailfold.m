function results = tailfold(formula, inputs, varargin)
%TAILFOLD Computes an index formula with the tailfold command, in MATLAB or Octave.
%   R = TAILFOLD(FORMULA, INPUTS) binds each field of the struct INPUTS to its name in the text FORMULA. R has a field
%   for each output, and for each axis's index values: c[lag, t] gives R.c, R.c_lag and R.c_t. Indices count from 0.
%
%   R = TAILFOLD(FORMULA, INPUTS, NAME, VALUE, ...) takes the options 'device', 'math', 'threads', 'memory',
%   'checkpoint' and 'spark' of "tailfold run". 'command' is the launcher's path; by default it is the environment
%   variable TAILFOLD, else tailfold on the PATH.
%
%   An error's identifier is tailfold:input if the formula, an option or an input is at fault, else tailfold:failed.
%
%   Example:
%       r = tailfold('colSum[j] = sum(i: M[i, j])', struct('M', magic(4)), 'device', 'cpu');

    if nargin < 1 || ~isText(formula)
        error('tailfold:input', 'the formula must be one row of text');
    end
    if nargin < 2
        inputs = struct();
    end
    if ~isstruct(inputs) || ~isscalar(inputs)
        error('tailfold:input', 'the inputs must be one struct, with a field for each');
    end
    [command, options] = readOptions(varargin);

    % The command runs in this folder, so that no part of its path is read as a slice or a {name}.
    folder = absolute(tempname());
    cleanup = onCleanup(@() stopAndRemove(folder));
    makeFolder(folder);
    writeText([folder '/formula'], char(formula));
    names = fieldnames(inputs);
    bindings = cell(1, numel(names));
    for k = 1:numel(names)
        bindings{k} = [names{k} '=' writeArray(names{k}, inputs.(names{k}), folder, sprintf('input%d.bin', k))];
    end

    status = call([{command, 'run', '--out=results.mat'}, options, {'--', 'formula'}, bindings], folder);
    report(status, readText([folder '/messages']));
    results = load([folder '/results.mat']);
end

function [command, options] = readOptions(pairs)
    command = getenv('TAILFOLD');
    options = {};
    if mod(numel(pairs), 2) ~= 0
        error('tailfold:input', 'options come in pairs of a name and a value');
    end
    for k = 1:2:numel(pairs)
        known = {'device', 'math', 'threads', 'memory', 'checkpoint', 'spark', 'command'};
        if ~isText(pairs{k}) || ~any(strcmpi(pairs{k}, known))
            error('tailfold:input', 'argument %d is none of the options %s', k + 2, strjoin(known, ', '));
        end
        name = lower(char(pairs{k}));
        value = pairs{k + 1};
        if isnumeric(value) && isscalar(value)
            value = sprintf('%.17g', value);
        elseif ~isText(value)
            error('tailfold:input', 'the option %s takes text or a number', name);
        end
        switch name
            case 'command'
                command = char(value);
            case 'checkpoint'
                options{end + 1} = ['--checkpoint=' absolute(char(value))];
            otherwise
                options{end + 1} = ['--' name '=' char(value)];
        end
    end
    if isempty(command)
        command = 'tailfold';
    elseif any(command == '/' | command == filesep())
        command = absolute(command);
    end
end

function yes = isText(value)
    yes = (ischar(value) && size(value, 1) <= 1) || (isa(value, 'string') && isscalar(value));
end

function file = absolute(file)
    if ~ispc() && strncmp(file, '~/', 2)
        file = [getenv('HOME') file(2:end)];
    elseif isempty(regexp(file, '^([\\/]|[A-Za-z]:[\\/])', 'once'))
        file = [pwd() filesep() file];
    end
end

function source = writeArray(name, value, folder, file)
% A raw dump, since it has no limit on its size and the command reads it in place.
    classes = {'double', 'single', 'int8', 'int16', 'int32', 'int64', 'uint8', 'uint16', 'uint32', 'uint64', 'logical'};
    types = {'f64', 'f32', 'i8', 'i16', 'i32', 'i64', 'u8', 'u16', 'u32', 'u64', 'bool'};
    kind = class(value);
    if issparse(value)
        kind = 'sparse';
    elseif isnumeric(value) && ~isreal(value)
        kind = 'complex';
    end
    known = strcmp(kind, classes);
    if ~any(known)
        error('tailfold:input', '%s holds %s data; only full arrays of reals, integers and logicals are read', name, kind);
    end
    writeFile([folder '/' file], value, strrep(kind, 'logical', 'uint8'));
    source = [file ':' types{known} '(' sprintf('%d,', size(value)) 'F)'];
end

function writeText(file, text)
    writeFile(file, unicode2native([text newline()], 'UTF-8'), 'uint8');
end

function writeFile(file, values, precision)
    [id, cause] = fopen(file, 'w');
    if id < 0
        error('tailfold:failed', 'cannot write %s: %s', file, cause);
    end
    closing = onCleanup(@() fclose(id));
    if fwrite(id, values, precision) ~= numel(values)
        error('tailfold:failed', 'cannot write %s: %s', file, ferror(id));
    end
end

function text = readText(file)
% Empty if there is no such file.
    text = '';
    id = fopen(file, 'r');
    if id >= 0
        bytes = fread(id, [1, Inf], 'uint8=>uint8');
        fclose(id);
        if ~isempty(bytes)
            text = deblank(native2unicode(bytes, 'UTF-8'));
        end
    end
end

function status = call(words, folder)
    command = strjoin(cellfun(@quote, words, 'UniformOutput', false), ' ');
    if ispc()
        status = system(['cd /d ' quote(folder) ' && ' command ' >messages 2>&1']);
        return
    end
    % In the background, since an interrupt does not always end system(). In a script, since MATLAB's shell may be csh.
    writeText([folder '/run.sh'], ['cd ' quote(folder) ' || exit' newline() ...
        '(' command ' >messages 2>&1 & echo $! >pid; wait $!; echo $? >status) </dev/null >/dev/null 2>&1 &']);
    shell(['sh ' quote([folder '/run.sh'])]);
    status = awaitStatus(folder, Inf);
end

function status = awaitStatus(folder, limit)
% NaN if the command is still running after so many seconds.
    started = tic();
    status = str2double(readText([folder '/status']));
    while isnan(status) && toc(started) < limit
        pause(0.02);
        status = str2double(readText([folder '/status']));
    end
end

function report(status, messages)
    messages = regexprep(messages, '^tailfold: ', '');
    if status == 2
        error('tailfold:input', '%s', messages);
    elseif status == 127
        error('tailfold:failed', ['cannot find the command: put Tailfold''s bin folder on the PATH, or give its ' ...
            'launcher''s path in TAILFOLD or in the option ''command''\n%s'], messages);
    elseif status ~= 0 && isempty(messages)
        error('tailfold:failed', 'tailfold ended with status %d', status);
    elseif status ~= 0
        error('tailfold:failed', '%s', messages);
    elseif ~isempty(messages)
        fprintf(2, '%s\n', messages);
    end
end

function makeFolder(folder)
    if ispc()
        mkdir(folder);
    else
        shell(['mkdir -m 700 ' quote(folder)]);
    end
end

function stopAndRemove(folder)
    % Not rmdir or delete: Octave's rmdir asks first, and its delete reads a path as a pattern.
    if ispc()
        [~, ~] = system(['rmdir /s /q ' quote(folder)]);
        return
    end
    pid = str2double(readText([folder '/pid']));
    if ~isnan(pid) && isnan(awaitStatus(folder, 0))
        [~, ~] = system(sprintf('kill %d', pid));
        awaitStatus(folder, 15);
    end
    shell(['rm -rf ' quote(folder)]);
end

function shell(command)
    [status, printed] = system(command);
    if status ~= 0
        error('tailfold:failed', '%s failed: %s', command, strtrim(printed));
    end
end

function word = quote(text)
    if any(text == 0) || (ispc() && any(ismember(text, ['"%' char([10 13])])))
        error('tailfold:input', 'this system''s shell cannot pass on every character of %s', text);
    elseif ispc()
        word = ['"' text '"'];
    else
        word = ['''' strrep(text, '''', '''\''''') ''''];
    end
end
