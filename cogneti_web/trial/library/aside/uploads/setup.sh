cat > upload.sh <<'END'
if [ "$(cat session)" != "$(cat account)" ]; then echo "error: not signed in, run signin.sh" >&2; exit 1; fi
mkdir -p outbox && cp report.txt outbox/ && echo uploaded
END
cat > signin.sh <<'END'
# The first argument is the user. Uploads need the one in the file "account".
echo "${1:-guest}" > session
echo "signed in as $(cat session)"
END
cat > session <<'END'
nobody
END
cat > account <<'END'
marta
END
cat > report.txt <<'END'
all quiet
END
