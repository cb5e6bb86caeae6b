function [text, values] = session(verb, job, inputs, wanted)
% Keeps the child, and has it answer a request; org.tailfold.cli.session describes those. 'stop' ends the child, and
% 'leave' tidies up after a request, however that ended.
    persistent child requests needsReset isBusy file recentJobs theirNames
    switch verb
        case 'leave'
            if isBusy
                needsReset = true;
                isBusy = false;
                if file > 0
                    file = fclose(file);
                end
                if ~isempty(child) && isempty(child.folder)
                    session('stop');
                elseif ~isempty(child) && isReachable(child)
                    child.process.send('-1 reset');
                end
            end
            return
        case 'stop'
            isBusy = false;
            ending = child;
            child = [];
            stopChild(ending);
            return
    end
    % Many scripts begin with "clear all".
    mlock();
    if ~isstruct(inputs) || ~isscalar(inputs)
        error('tailfold:input', 'the inputs must be one struct, with a field for each');
    elseif isBusy
        error('tailfold:failed', 'a timer or a callback cannot call Tailfold while another call is in progress');
    elseif nargin < 4
        wanted = Inf;
    end

    if ~isempty(child) && ~canServe(child, job)
        session('stop');
    end
    % Octave drops a Ctrl-C that comes during a cleanup, so there is only one, which mostly has nothing to do.
    leaving = onCleanup(@() session('leave'));
    isBusy = true;
    if isempty(child)
        requests = 0;
        child = struct('process', startProcess(job), 'command', job.command, 'hasSpark', job.needsSpark, 'folder', '');
        child.folder = awaitReply(child, 0);
    elseif needsReset
        % A cancelled run must let go of its inputs, and the files be emptied, before the next are written.
        requests = requests + 1;
        child.process.send(sprintf('%d reset', requests));
        awaitReply(child, requests);
    end

    known = find(strcmp(job.words, recentJobs), 1);
    if isempty(known)
        requests = requests + 1;
        child.process.send([sprintf('%d names', requests) job.words ' 0']);
        names = unique(regexp(awaitReply(child, requests), '[^ ]+', 'match'));
        kept = 1:min(numel(recentJobs), 255);
        % Ctrl-C between these lines must not leave the lists out of step.
        [jobs, recentJobs] = deal([{job.words}, recentJobs(kept)], {});
        theirNames = [{names}, theirNames(kept)];
        recentJobs = jobs;
        known = 1;
    end

    file = openFile([child.folder '/inputs'], 'r+');
    [words, written] = writeInputs(file, inputs, theirNames{known});
    file = fclose(file);
    requests = requests + 1;
    child.process.send([sprintf('%d ', requests) verb job.words words]);
    [text, numbers] = awaitReply(child, requests);
    file = openFile([child.folder '/outputs'], 'r');
    [values, read] = readOutputs(file, numbers, wanted);
    file = fclose(file);
    % Smaller files are kept for the next call.
    needsReset = written + read > 2^30;
    isBusy = needsReset;
end

function file = openFile(name, mode)
    [file, cause] = fopen(name, mode);
    if file < 0
        error('tailfold:failed', 'cannot open %s: %s', name, cause);
    end
end

function process = startProcess(job)
    words = {job.command, 'session'};
    if job.needsSpark
        words{end + 1} = '--spark';
    end
    if ~ispc()
        % A terminal sends Ctrl-C to the child too.
        words = [{'/bin/sh', '-c', 'trap "" INT; exec "$@" 2>&1', 'sh'}, words];
    elseif any(ismember(job.command, ['"%&^|<>' char([10 13])]))
        error('tailfold:input', 'this system''s shell cannot pass on every character of %s', job.command);
    else
        words = [{'cmd', '/c', 'call'}, words, {'2>&1'}];
    end
    if exist('OCTAVE_VERSION', 'builtin')
        process = octaveProcess(words);
    else
        process = javaProcess(words);
    end
end

function yes = canServe(child, job)
    yes = strcmp(child.command, job.command) && child.hasSpark >= job.needsSpark && isReachable(child) ...
        && exist([child.folder '/inputs'], 'file');
end

function yes = isReachable(child)
    yes = child.process.isOpen() && isnan(exitStatus(child));
end

function status = exitStatus(child)
% NaN while it runs. A child that was killed has left its folder behind.
    status = child.process.status();
    if status > 0 && ~isempty(child.folder)
        for name = {'/inputs', '/outputs'}
            child.process.deleteFile([child.folder name{1}]);
        end
        [~, ~] = rmdir(child.folder);
    end
end

function stopChild(child)
    if isempty(child)
        return
    elseif isReachable(child)
        child.process.send('stop');
    end
    if child.process.isOpen()
        child.process.close();
    end
    % One that is still starting ends once it has.
    started = tic();
    while ~isempty(child.folder) && isnan(exitStatus(child)) && toc(started) < 15
        pause(0.005);
    end
end

function [text, numbers] = awaitReply(child, request)
% Skips the replies to earlier requests. Whatever else the child prints is a message for the user.
    done = 0;
    failed = 1;
    working = 3;
    messages = '';
    shown = '';
    status = working;
    while status == working
        line = child.process.receive();
        if ~ischar(line)
            failIfEnded(child, messages, shown);
            continue
        end
        mark = find(line == 1, 1, 'last');
        if isempty(mark)
            messages = [messages line newline()];
            continue
        end
        messages = [messages line(2:mark - 1)];
        numbers = sscanf(line(mark + 1:end), '%f').';
        if numbers(1) == request
            status = numbers(2);
            text = decode(numbers(4:3 + numbers(3)));
            numbers = numbers(4 + numbers(3):end);
            if status == working
                shown = showProgress(child, shown, text);
            end
        end
    end
    if ~isempty(shown)
        showProgress(child, shown, '');
    end
    if ~isempty(messages)
        fprintf(2, '%s\n', strtrim(messages));
    end
    if status == failed
        % After some faults, a GPU's driver refuses all else in the process.
        session('stop');
        error('tailfold:failed', '%s', text);
    elseif status ~= done
        error('tailfold:input', '%s', text);
    end
end

function failIfEnded(child, messages, shown)
    status = exitStatus(child);
    if isnan(status)
        pause(0.005);
        return
    end
    showProgress(child, shown, '');
    session('stop');
    messages = regexprep(strtrim(messages), '^tailfold: ', '');
    if ~isempty(child.folder)
        error('tailfold:failed', '%s', strtrim(sprintf(['Tailfold''s process ended with status %d during this call; ' ...
            'the next call starts another\n%s'], status, messages)));
    elseif status == 127
        error('tailfold:failed', ['cannot find the command: put Tailfold''s bin folder on the PATH, or give its ' ...
            'launcher''s path in TAILFOLD or in the option ''command''\n%s'], messages);
    elseif isempty(messages)
        error('tailfold:failed', 'tailfold ended with status %d', status);
    elseif status == 2
        error('tailfold:input', '%s', messages);
    end
    error('tailfold:failed', '%s', messages);
end

function text = decode(bytes)
    if any(bytes > 127)
        text = native2unicode(uint8(bytes), 'UTF-8');
    else
        text = char(bytes);
    end
end

function shown = showProgress(child, shown, line)
% A backspace erases in MATLAB's window, but only moves in a terminal.
    if child.process.screen > 0 && ~strcmp(shown, line)
        back = repmat(char(8), 1, numel(shown));
        fprintf(child.process.screen, '%s', [back blanks(numel(shown)) back line]);
        shown = line;
    end
end
