# Stands before the PostToolBatch hook, which has nothing to do for most batches, to spare the
# agent Python's start. If each call is listed in the session's file in $NOTES (see open_batch.py),
# it empties that file and prints nothing. Otherwise it prints the payload, for the hook.

function value_of(key,    found) {
    if (!match(payload, "\"" key "\": *\"[^\"]*\"")) return ""
    found = substr(payload, RSTART + length(key) + 3, RLENGTH - length(key) - 3)
    gsub(/[^A-Za-z0-9]/, "", found)
    return found
}

{ payload = payload $0 }

END {
    file = ENVIRON["NOTES"] "/" value_of("session_id") value_of("agent_id") ".batch"
    while ((getline id < file) > 0) reported[id] = 1
    close(file)
    pieces = split(payload, after_key, /"tool_use_id": *"/)
    for (n = 2; n <= pieces; n++)
        known += (substr(after_key[n], 1, index(after_key[n], "\"") - 1) in reported)
    if (known && known == pieces - 1) printf "" > file
    else print payload
}
