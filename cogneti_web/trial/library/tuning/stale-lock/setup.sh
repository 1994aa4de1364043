cat > backup.sh <<'END'
if [ -e backup.lock ]; then echo "error: busy, try again" >&2; exit 1; fi
cp notes.txt backup.txt
END
cat > notes.txt <<'END'
call the bank
END
cat > backup.lock <<'END'
left by a crashed run
END
